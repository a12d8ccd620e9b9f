import pytest

import gistfit
from gistfit.markup.cleaning import clean


@pytest.mark.parametrize(
    "hidden",
    [
        "<div hidden>No.</div>",
        "<p hidden>No.",
        '<div style="DISPLAY : none !important; display: block"><div>No.</div>No.</div>',
        "<span style='visibility:hidden'><b>No.</b></span>",
        '<div style="max-height:0; overflow:hidden">No.</div>',
        '<div style="font-size:0px"><i style="font-size:2em">No.</i></div>',
        '<div style="opacity:0">No.</div>',
        '<div style="color: transparent"><b>No.</b></div>',
        "<style>.a {color: rgba(0, 0, 0, 0)} .b {color: #fff0}</style><p class=a>No.<p class=b>No.",
        '<div style="position:absolute; left:-9999px">No.</div>',
        '<span style="text-decoration:line-through">No.</span>',
        '<span class="sr-only">No.</span>',
        "<dialog>No.</dialog>",
        '<style>#a > .b, q {display:none}</style><div id=a><p class="c b">No.</p></div>',
        "<style>.z, .a + p {display:none}</style><i class=a></i><p>No.</p>",
        "<style>p:not(.z) b {display:none}</style><p><i><b>No.</b></i></p>",
        "<style>.a p {display:block} .b p {display:none}</style><div class='b a'><p>No.</div>",
        "<style>@media screen {[data-x] {display:none}}</style><div data-x=1>No.</div>",
        '<div class="gmail_quote">Ann said<blockquote>No.</blockquote></div>',
    ],
)
def test_hidden_text_is_not_read(hidden):
    page = f"{hidden}<p>Yes.</p>"
    result = gistfit.summarize(page, 80)
    assert result.text == "Yes."
    assert [page[start:end] for start, end in result.spans] == ["Yes."]


@pytest.mark.parametrize(
    "page",
    [
        '<p aria-hidden="true" title="hidden">Yes.</p>',
        '<div style="font-size:0"><p style="font-size:14px">Yes.</p></div>',
        '<div style="visibility:hidden">No.<p style="visibility:visible">Yes.</p></div>',
        "<style>.a {display:none} p.a {display:block}</style><p class=a>Yes.</p>",
        "<style>.b p {display:none} .a p {display:block}</style><div class='b a'><p>Yes.</div>",
        "<style>.a p {display:none}</style><div class=a><p>No.</div><div><p>Yes.</div>",
        "<style>@media print {p {display:none}} p::after,p:hover{display:none}</style><p>Yes.</p>",
        '<div style="color:transparent">No.<p style="color:rgb(9, 0, 0)">Yes.</p></div>',
        '<p style="color:transparent; background-clip:text"><b>Yes.</b></p>',
        f'<p style="width:{"9" * 5000}px">Yes.</p><style>p {{top:{"9" * 5000}px}}</style>',
        '<p class="hidden md:block">Yes.</p>',
        '<body style="display:none"><p style="opacity:0">Yes.</p><script>fade()</script></body>',
        "<ul><li hidden>No.<ul><li>No.</ul><li>Yes.</ul>",
        "<p><img hidden src=a.png>Yes.</p>",
        '<blockquote type="cite">Yes.</blockquote>',
        "<div class=a>" * 3000 + "<p hidden>No.</p>Yes.",
    ],
    ids=lambda page: page[:50],
)
def test_text_that_only_seems_hidden_is_read(page):
    assert clean(page).text == "Yes."


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("<ruby>本<rp>(</rp><rt>ほん</rt><rp>)</rp></ruby>です", "本です"),
        ("<ruby><rb>図<rt>と<rb>書<rt>しょ</ruby>です", "図書です"),
        ("£250<sup>1</sup> for 10<sup>6</sup> cells.<sup>2,3</sup>", "£250 for 10⁶ cells."),
        ('In 1990<sup><a href="#n"><i>[</i>4<i>]</i></a></sup> it fell', "In 1990 it fell"),
        ("10<sup>&minus;3</sup> and 2<sup>k</sup> and 2<sup>k+1</sup>", "10⁻³ and 2^k and 2^(k+1)"),
        ("1<sup>1</sup>/<sub>2</sub> cups of H<sub>2</sub>O", "1¹/₂ cups of H₂O"),
        ("9 metres<sup>2</sup> on the 4<sup>th</sup>", "9 metres² on the 4th"),
        ("Acme<sup>TM</sup> is $5<sup>*</sup>", "Acme™ is $5*"),
        ("$19<sup>99</sup>, $250<sup>12</sup>", "$19.99, $250"),
        ('10<span style="vertical-align:super">6</span>', "10⁶"),
        ("<math><msup><mn>10</mn><mn>6</mn></msup><annotation>x</annotation></math>", "10⁶"),
        ("**Now** ~~£9~~ £5 for 10<sup>6</sup>", "Now £5 for 10⁶"),
        ("Care\n\nWipe it.\n<ul><li>Oak\nwood</li></ul>", "Care\n\nWipe it.\n\nOak wood"),
    ],
)
def test_numbers_and_words_are_as_shown(source, shown):
    assert clean(source).text == shown


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        (
            r"[vc_row][vc_column_text]Solid oak.[/vc_column_text][/vc_row]\n\n40 cm.\nDry it.",
            "Solid oak.\n\n40 cm.\nDry it.",
        ),
        (r'<p>Steel.</p>\n<ul>\n<li>750 ml</li>\n</ul>\n[gallery ids="1,2"]', "Steel.\n\n750 ml"),
        (
            "It is [b]not[/b] safe [sic] [url=https://a.example]here[/url].",
            "It is not safe [sic] here.",
        ),
        ('[tab title="A"]One[/tab][tab title="B"]Two[/tab]', "One\n\nTwo"),
        ("See [embed]https://a.example/v[/embed] it [contact-form-7 id=4]", "See it"),
        ('Look {{< figure src="a.png" >}} here', "Look here"),
        (r"Oak.\n[divider]\n[rating stars=5]", "Oak."),
        ("Oak.\r\\nAsh.", "Oak.\nAsh."),
        (r"first line\nsecond line", "first line\nsecond line"),
        (r"See C:\new\notes now.\n\nStop.", "See C:\\new\\notes now.\n\nStop."),
    ],
)
def test_shortcodes_and_escaped_line_ends(source, shown):
    assert clean(source).text == shown


@pytest.mark.parametrize(
    "text",
    [
        r"End it with \n or '\r\n', as in `a\nB`, docs\notes or C:\new\nope.",
        r"Call write('Done!\n') last.",
        "It prints\n\n" + r"Done\nOK" + "\n\nand stops.",
        '[TEST] [client ip="10.0.0.1"] [pid=12] Photos [gallery] and a[i]',
        'Write `[gallery ids="1"]` there.',
        "Strip <think>...</think> from replies, and any </think> tag.",
        "---\nNote: the pool is shut\n---\nSorry.",
    ],
)
def test_what_only_looks_like_markup_stays(text):
    cleaned = clean(text)
    assert (cleaned.text, cleaned.markup) == (text, "none")


@pytest.mark.parametrize(
    "head",
    [
        "---\ntitle: Hello\n---\n",
        "\ufeff---\r\n# Draft\r\nTitle: Hello\r\ntags:\r\n- a\r\n...\r\n\r\n",
        '+++\ntitle = "Hello"\n[extra]\na = 1\n+++\n',
        "---\n---\n",
        "<think>\nThey ask about the pool.\n</think>\n\n",
        "They ask about the pool.</think>",
        "<thinking>Hmm.</thinking> [THINK]Hmm.[/THINK]",
    ],
)
@pytest.mark.parametrize("body", ["The pool is shut.", "<p>The pool is shut.</p>"])
def test_front_matter_and_reasoning_are_never_summarized(head, body):
    result = gistfit.summarize(head + body, 200)
    assert result.text == "The pool is shut."
    assert [(head + body)[start:end] for start, end in result.spans] == [result.text]
    assert gistfit.summarize(head, 200).how == "empty"


@pytest.mark.parametrize(
    "heading", ["Everything that the new harbour board stands for", "Ready or not", "What we do"]
)
def test_a_heading_is_a_sentence_of_its_own(heading):
    page = f"<h1>{heading}</h1><p>The ferry is late.</p>"
    assert gistfit.summarize(page, 200).text == f"{heading}. The ferry is late."


def test_a_heading_does_not_run_into_a_name_in_lower_case():
    assert gistfit.summarize("## About\n\nrsync copies.", 80).text == "About. rsync copies."
