"""What a run does to each row. Every worker gets a copy."""

import re
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal, Self

from gistfit.batch.rows.templates import columns_in, fields_of
from gistfit.caching import cached_property
from gistfit.files.tables.base import Reading
from gistfit.options import Keywords

DEFAULT_SOURCE = "text"


@dataclass(frozen=True)
class Target:
    """One output column.

    Attributes:
        source: The column or the template to shorten. The survey settles it if it is None.
        name: The column to write.
        is_into: Whether that column is to be filled and mended, and made only if it is missing.
        option_columns: Each option that a row may set, with the column that holds it.
        boilerplate: The sentences that most rows share, which the survey finds.
        variant: Which of an output's numbered columns this is, from 1, or 0 if it has no others.
        is_missing: Whether the file in hand lacks the column to fill.
        is_column: Whether the table has a column named as `source` is, braces and all.
        title_column: A row in which this column is blank has no source.
    """

    source: str | None
    name: str
    is_into: bool
    limit: int | None
    options: Keywords
    option_columns: tuple[tuple[str, str], ...] = ()
    boilerplate: tuple[str, ...] = ()
    variant: int = 0
    is_missing: bool = False
    is_column: bool = False
    title_column: str | None = None

    def with_options(self, options: Keywords) -> Self:
        """Return the target with these options. Most rows have none of their own."""
        return self if options == self.options else replace(self, options=options)

    @cached_property
    def is_template(self) -> bool:
        return not self.is_column and any(brace in (self.source or "") for brace in "{}")

    @cached_property
    def source_columns(self) -> list[str]:
        source = self.source or DEFAULT_SOURCE
        return columns_in(source) if self.is_template else [source]

    @property
    def needed_columns(self) -> list[str]:
        """The columns that the input must have."""
        options = [column for _, column in self.option_columns]
        return [*self.source_columns, *fields_of(self.options), *options]

    @property
    def named_columns(self) -> list[str]:
        return [*self.needed_columns, *[self.name] * (self.is_into and not self.is_missing)]


@dataclass(frozen=True)
class Plan:
    """The command's flags, and below them what the survey of the input adds.

    Attributes:
        boilerplate: Whether shared sentences give way to others, always go, or are as any other.
        reads_max: Whether a column named "max" may give the limit of an output that has none.
        key_column: What names a row in the list of changes.
        has_header: False for JSON Lines, where each row has columns of its own.
        text_encoding: That of a CSV or TSV file, which each summary must be written in.
    """

    targets: tuple[Target, ...]
    ignored: tuple[re.Pattern[str], ...]
    boilerplate: Literal["yield", "drop", "keep"]
    reads_max: bool
    guards_formulas: bool
    adds_status: bool
    lists_changes: bool
    reading: Reading
    is_unique: bool = False
    key_column: str | None = None
    has_header: bool = True
    text_encoding: str | None = None

    def output_of(self, at: int) -> int:
        """Return the place of the first target in this one's output."""
        return at - max(self.targets[at].variant - 1, 0)

    @cached_property
    def outputs(self) -> list[list[int]]:
        """The places of each output's targets. It has several if it has variants."""
        return [list(each) for _, each in groupby(range(len(self.targets)), self.output_of)]

    @property
    def named_columns(self) -> list[str]:
        """The columns that the flags name in the input."""
        return [name for target in self.targets for name in target.named_columns]

    @property
    def read_columns(self) -> list[str]:
        return [*self.named_columns, *filter(None, [self.key_column])]
