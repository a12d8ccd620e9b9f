"""Which form a text has. Each is imported at its first text, so prose starts without them."""

from collections.abc import Sequence

from gistfit.markup.cleaning import Cleaned
from gistfit.options import Options
from gistfit.pipeline.essentials import is_alert
from gistfit.pipeline.forms.base import DraftPassage, Form
from gistfit.pipeline.forms.messages import Chat
from gistfit.pipeline.forms.payloads import parsed
from gistfit.pipeline.forms.speakers import find_chat


def form_of(
    text: str, cleaned: Cleaned, phrases: Sequence[str], options: Options, draft: DraftPassage
) -> Form | None:
    """Return the form, which keeps `phrases`. Prose has none, unless its destination gives one."""
    plain, rules = cleaned.text, options.rules
    if options.markup == "auto" and (payload := parsed(text)):
        from gistfit.pipeline.forms.alerts import Alert
        from gistfit.pipeline.forms.events import events_of

        if events := events_of(payload):
            return Alert(plain, events, options, draft)
    if chat := find_chat(plain):
        return transcript(chat, phrases, options, draft)
    if rules.title_limit:
        from gistfit.pipeline.forms.notifications import Notification

        return Notification(plain, rules, draft)
    if rules.names_request:
        from gistfit.pipeline.forms.requests import Request

        return Request(plain, draft)
    if rules.layout_within and not is_alert(plain):
        from gistfit.pipeline.forms.posts import Post

        return Post(text, cleaned, phrases, rules.layout_within, draft)
    return None


def transcript(chat: Chat, phrases: Sequence[str], options: Options, draft: DraftPassage) -> Form:
    from gistfit.pipeline.forms.transcripts import Transcript

    return Transcript(chat, phrases, options, draft)
