"""A folder of Markdown posts."""

import json
import tomllib

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from samples import FERRY

import gistfit
from gistfit.files.tables.post_fields import Post

BODY = "It is *short*.\n"
NEW = '"It is short."'


@pytest.fixture
def site(command, tmp_path):
    """Fill these files' descriptions. Returns the status, the files written and the errors."""

    def run(files, *flags):
        for name, content in files.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            content = content.encode() if isinstance(content, str) else content
            (tmp_path / "in" / name).write_bytes(content)
        out = tmp_path / "out"
        flags = ("--into", "description", "--max", 50, "--quiet", *flags)
        status, _, err = command("batch", tmp_path / "in", "-o", out, *flags)
        written = (path for path in out.rglob("*") if path.is_file())
        return status, {p.relative_to(out).as_posix(): p.read_bytes() for p in written}, err

    return run


FRONTS = [
    ("", f"---\ndescription: {NEW}\n---\n"),
    ("---\n---\n", f"---\ndescription: {NEW}\n---\n"),
    ("---\nn:  010 # hm\n---\n", f"---\nn:  010 # hm\ndescription: {NEW}\n---\n"),
    ("---\nDescription: # to do\na: b\n---\n", f"---\nDescription: {NEW} # to do\na: b\n---\n"),
    ("---\ndescription: ~\n...\n", f"---\ndescription: {NEW}\n...\n"),
    ("---\ndescription: ''\n---\n", f"---\ndescription: {NEW}\n---\n"),
    ("---\nx:\n  description: y\n---\n", f"---\nx:\n  description: y\ndescription: {NEW}\n---\n"),
    ("---\ndescription: no\n---\n", "---\ndescription: no\n---\n"),
    ("---\ndescription: 2024\n---\n", "---\ndescription: 2024\n---\n"),
    ("+++\nn = 1.10\n+++\n", f"+++\nn = 1.10\ndescription = {NEW}\n+++\n"),
    ("+++\ndescription = '' # hm\n+++\n", f"+++\ndescription = {NEW} # hm\n+++\n"),
    (
        '+++\na = [\n[1]]\n\n# More\n[extra]\ndescription = ""\n+++\n',
        f'+++\na = [\n[1]]\ndescription = {NEW}\n\n# More\n[extra]\ndescription = ""\n+++\n',
    ),
]


@pytest.mark.parametrize(
    ("line_end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r\n", "utf-16")]
)
def test_only_the_field_changes(site, line_end, encoding):
    def saved(side):
        texts = (fronts[side] + BODY for fronts in FRONTS)
        return {f"{n}.md": t.replace("\n", line_end).encode(encoding) for n, t in enumerate(texts)}

    assert site(saved(0))[:2] == (0, saved(1))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(("---\ndescription: ", form) for form in ("%s", ">\n  %s", "|-\n  %s", "'%s'")),
        *(("+++\ndescription = ", form) for form in ('"%s"', '"""\n%s"""', "'''%s'''")),
    ],
)
def test_a_long_value_is_mended_however_it_is_written(site, key, value):
    rest = f"\n\n# Kept\n{key[:3]}\n{BODY}"
    short = json.dumps(gistfit.summarize(FERRY, 50).text)
    assert site({"a.md": key + value % FERRY + rest})[1] == {"a.md": (key + short + rest).encode()}


@given(st.text() | st.sampled_from(["no", "null", "1.0", "a: b # c", "- x", "*a", "2024-01-01"]))
def test_any_value_is_read_back_as_that_text(value):
    for text, load in (("---\na: 1\n---\n", yaml.safe_load), ("+++\na = 1\n+++\n", tomllib.loads)):
        post = Post.parse(text).with_field("on", "x").with_field("on", value)
        assert load(Post.parse("".join(post)).fields) == {"a": 1, "on": value}


def test_other_files_are_copied_and_a_bad_post_fails_alone(site, tmp_path):
    same = {
        "README.md": b"About this site.\n",
        ".github/issue.md": b"Say what broke.\n",
        "img/a.png": b"\x89PNG\0",
        "site.json": b"{}",
        "empty.md": b"---\ntitle: Soon\n---\n",
        "bad-yaml.md": b"---\ntitle: a: b\n---\nText.\n",
        "unclosed.md": b"---\ntitle: a\nText.\n",
        "json.md": b'{\n"title": "a"\n}\nText.\n',
        "latin.md": b"Caf\xe9.\n",
        "anchor.md": f"---\ndescription: &d {FERRY}\nother: *d\n---\nText.\n".encode(),
    }
    status, written, err = site(same | {"_posts/a.markdown": BODY})
    filled = f"---\ndescription: {NEW}\n---\n{BODY}".encode()
    assert (status, written) == (1, same | {"_posts/a.markdown": filled})
    for cause in ("bad-yaml.md: the front matter is not YAML", "latin.md: the post is not UTF-8"):
        assert cause in err
    assert err.endswith("5 failed, 1 skipped\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]


@pytest.mark.parametrize("flags", [(), ("--unique",)])
def test_a_bad_post_is_left_as_it_is_when_statuses_are_written(site, flags):
    bad = {"yaml.md": b"---\ntitle: a: b\n---\nText.\n", "latin.md": b"Caf\xe9.\n"}
    status, written, _ = site(bad | {"a.md": BODY}, "--status", *flags)
    assert status == 1
    assert b"description_status" in written.pop("a.md")
    assert written == bad


def test_fields_are_columns_and_repeats_name_their_posts(site):
    posts = dict.fromkeys(("a.md", "b/c.md"), f"---\ntitle: 1_000\n---\n{BODY}")
    _, written, err = site(posts, "--column", "{title}: {body}", "--unique")
    assert b'description: "1_000: It is short."' in written["a.md"]
    assert "in a.md, b/c.md" in err


def test_a_sites_own_code_is_no_part_of_the_text(site):
    posts = {
        "a.md": "{% include top.html %}\n" + BODY + "{% if page.talk %}Say more.{% endif %}\n",
        "b.md": '{{< figure src="a.png" >}}\n\n' + BODY,
        "c.mdx": 'import Tabs from "./tabs"\n\n' + BODY,
    }
    filled = {
        name: f"---\ndescription: {NEW}\n---\n{text}".encode() for name, text in posts.items()
    }
    assert site(posts)[1] == filled


def test_a_folder_of_unreadable_posts_says_why(site):
    status, _, err = site({"a.md": "---\rtitle: a\r---\rText.\r"})
    assert (status, "a.md: the post's lines do not end in LF" in err) == (1, True)


def test_only_changed_lists_the_posts(command, tmp_path):
    (tmp_path / "a.md").write_text(BODY)
    out = command("batch", tmp_path, "--into", "description", "--max", 50, "--only-changed")[1]
    assert (json.loads(out)["file"], json.loads(out)["after"]) == ("a.md", "It is short.")


def test_a_data_set_with_notes_is_no_site(command, jsonl, tmp_path):
    (tmp_path / "in").mkdir()
    jsonl([{"text": "Fits."}], "in/a.jsonl")
    (tmp_path / "in" / "README.md").write_text("---\nlicense: mit\n---\nA card.\n")
    (tmp_path / "in" / "notes.md").write_text(BODY)
    assert command("batch", tmp_path / "in", "-o", tmp_path / "out", "--max", 9)[0] == 0
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["a.jsonl"]


@pytest.mark.parametrize(
    "fields",
    [
        f"description: !!str &shared {FERRY}\nother: *shared\n",
        "? description\ntitle: Jam\n",
        "base: &base\n  description: Inherited\n<<: *base\n",
        "base: &base\n  description: Inherited\n<<: [*base, {description: ''}]\n",
        "description:\n  en: Jam\n",
    ],
)
def test_a_value_that_cannot_be_replaced_alone_or_is_inherited_stays(site, fields):
    post = f"---\n{fields}---\n{BODY}"
    assert site({"a.md": post})[1] == {"a.md": post.encode()}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("title:\tJam\t\n", f"title:\tJam\t\ndescription: {NEW}\n"),
        ("description:\t# hm\n", f"description: {NEW}\t# hm\n"),
        ("description: >- # hm\n\nn: 1\n", f"description: {NEW} # hm\n\nn: 1\n"),
    ],
)
def test_tabs_and_comments_beside_a_value_stay(site, before, after):
    status, written, _ = site({"a.md": f"---\n{before}---\n{BODY}"})
    assert (status, written["a.md"].decode()) == (0, f"---\n{after}---\n{BODY}")


@pytest.mark.parametrize(
    "body",
    [f"{{/* Ask\nlegal. */}}\n\n{BODY}", f":::tip[Hint]\n{BODY}:::\n", f"\n# Jam\n\n{BODY}"],
)
def test_comments_fences_and_the_repeated_title_are_no_part_of_a_description(site, body):
    written = site({"a.mdx": f"---\ntitle: Jam\n---\n{body}"})[1]
    assert f"description: {NEW}\n" in written["a.mdx"].decode()
