"""What each site would compile anew is compiled once in a process. That was a third of a test's time."""

from contextlib import contextmanager

import pytest
from sqlalchemy import Engine, event
from sqlalchemy.util import LRUCache
from werkzeug.routing import Rule


class _Statements(LRUCache):
    """SQLAlchemy's keys begin with the dialect, of which each engine has its own."""

    def get(self, key, default=None):
        return super().get((key[0].name, *key[1:]), default)

    def __setitem__(self, key, value):
        super().__setitem__((key[0].name, *key[1:]), value)


@contextmanager
def shared():
    statements, routes, compile_route = _Statements(2000), {}, Rule.compile

    def use_statements(connection):
        connection.execution_options(compiled_cache=statements)

    def compile_once(rule):
        if not (first := routes.get(key := (rule.rule, repr(rule.defaults)))):
            compile_route(first := routes.setdefault(key, rule))
        for name in ("_converters", "_trace", "_parts", "_build", "_build_unknown"):
            setattr(rule, name, getattr(first, name))
        rule.arguments = first.arguments

    event.listen(Engine, "engine_connect", use_statements)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Rule, "compile", compile_once)
        yield
    event.remove(Engine, "engine_connect", use_statements)
