"""Values that are computed once, and kept by the object that needs them."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, overload

Value = TypeVar("Value", covariant=True)
Answer = TypeVar("Answer")

_MOST_CHARACTERS, _CHARACTERS_PER_ENTRY = 20_000_000, 200


class cached_property(Generic[Value]):
    """It has no lock: threads that race may each compute the value, and all get the first one's.

    Before Python 3.12, the standard one holds a single lock for all the instances of a class.
    Threads then take turns at every text, and a child that is forked meanwhile finds the lock shut.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute, self.__doc__ = compute, compute.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, instance: None, owner: type | None = None) -> Self: ...
    @overload
    def __get__(self, instance: object, owner: type | None = None) -> Value: ...
    def __get__(self, instance: object, owner: type | None = None) -> Any:
        if instance is None:
            return self
        return vars(instance).setdefault(self._name, self._compute(instance))


class Memo(dict[Any, Any]):
    """`memo[function, text]` is `function(text)`. It starts afresh when its texts grow too long."""

    _characters = 0

    if TYPE_CHECKING:

        def __getitem__(self, key: tuple[Callable[[str], Answer], str]) -> Answer: ...

    def __missing__(self, key: tuple[Callable[[str], Answer], str]) -> Answer:
        function, text = key
        if self._characters > _MOST_CHARACTERS:
            self.clear()
            self._characters = 0
        self._characters += len(text) + _CHARACTERS_PER_ENTRY
        answer = self[key] = function(text)
        return answer
