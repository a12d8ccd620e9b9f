"""The placeholders of templates, which another program fills in after the text is shortened."""

import re

_NAME = r"[A-Za-z_][\w.-]{0,60}"
_BRACED = r"\{[^{}\n]{1,200}\}"
# Every choice opens with one plain character, to which a search can skip.
PLACEHOLDER = re.compile(
    rf"""\{{\{{\{{?[^{{}}\n]{{1,200}}\}}\}}\}}?          # Liquid, Jinja, Handlebars, Go
      | \{{%[^{{}}\n]{{1,200}}%\}}
      | \${_BRACED} | \#{_BRACED} | %{_BRACED}           # shells, JavaScript, Ruby, Rails
      | \{{(?:[=!$]?(?:{_NAME}|\d{{1,2}}))?              # format strings, Google Ads, Salesforce
          (?:(?:[:(\[!|]|,\ ?(?:number|date|time))[^{{}}\\\n]{{0,100}})?\}}
      | %%(?:[\w-][\w .()-]{{0,60}}|=[^%\n]{{1,200}}=)%%  # Yoast, Marketing Cloud
      | %(?<![\w%/=]%)(?:[A-Za-z_][\w.]{{2,60}}%         # Rank Math, Mailgun
          | (?:\d\$|\({_NAME}\))?[-+0]?\d{{0,2}}(?:\.\d)?l{{0,2}}[sdif@](?![^\W_]))  # printf
      | \*(?<!\w\*\*)\|\w[^|\n]{{0,100}}\|\*             # Mailchimp
      | <%=[^<>\n]{{1,200}}%>                            # ERB, EJS
      | \[\[[^\[\]\n]{{1,60}}\]\](?!\()
      | \[(?<![\w\]]\[)(?i:[a-z]+(?:_[a-z]+)+
          | (?:first|last|full|your|company|customer)[ ]?name|name)\](?![(\[:])
    """,
    re.VERBOSE,
)
_VARIABLE = re.compile(r"\$[A-Za-z_]\w")
_BRANCH = re.compile(
    r"""(?: \{%[-+~]?\s*(?:if\w*|unless|for|case|capture|comment|block\w*)\b  # Liquid, Jinja
          | \{\{~?\s*[\#^]\s*\w                                # Handlebars, Mustache
          | \{\{-?\s*(?:if|range|with)\s                       # Go
          | \*\|IF(?:NOT)?:                                    # Mailchimp
          | <%-?\s*(?:if|unless|for|case)\b | <\#(?:if|list)\s  # ERB, EJS, FreeMarker
          | %%\[\s*(?i:if|for)\b                               # AMPscript
          | \{(?:if|foreach)\s+\$                              # Smarty
          | \{\s*\w+\s*,\s*(?:plural|select|selectordinal)\s*,  # ICU messages
        )[^\n}|>\]{]{0,40}(?:\}\}?|\|\*|>|\]%%)?""",
    re.VERBOSE,
)
_LETTER = "\u01c0"  # It has no case, so it says nothing of where a sentence starts.


def is_placeholder(word: str) -> bool:
    """Whether the word is a placeholder, or holds one as "{{name}}'s" does."""
    return not word.isalnum() and bool(PLACEHOLDER.search(word) or _VARIABLE.search(word))


def mask_placeholders(text: str) -> str:
    """Return a text of the same length, in which each placeholder is a run of letters."""
    return PLACEHOLDER.sub(lambda match: _LETTER * len(match[0]), text)


def first_branch(text: str) -> str | None:
    """Return the tag that opens a template's first condition or loop, if it has one."""
    match = _BRANCH.search(text)
    return match[0] if match else None
