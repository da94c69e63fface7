"""The syntax of Vue's and Svelte's components, which needs no checker."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_lsp.completion.imports import place_import
from ai_lsp.languages.registry import syntax_for
from ai_lsp.syntax.lexing import closers, open_at_end
from tests.support.cursors import context_at
from tests.support.fitting import fitted


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("vue", '<script setup generic="T extends A<B>">\nf(a < b, "', '")</script>'),
        ("vue", "<script>\nf(\n</script>\n<template>\n<p>It's (so<br>", "</p></template>"),
        ("vue", '<template><a title="(" :to="{ name: f(\'', "')}\"/></template>"),
        ("vue", "<template><a\n>x</a\n><!-- <b> -->{{ {a: {}} ", "}}</template>"),
        ("svelte", "{#if a > b}<p>{#each items as { id }}", "{/each}</p>{/if}"),
        ("svelte", '{#if a}x{:else}y{/if}<input class="a {b ? `', '`}"/>'),
        ("svelte", "<style>\np { color: red }\n</style>\n<A on={() => a > b}>", "</A>"),
    ],
)
def test_what_is_open(language, text, expected):
    assert closers(open_at_end(text, syntax_for(language).lexicon)) == expected


@pytest.mark.parametrize(
    ("language", "line", "reply"),
    [
        ("vue", '<div class="ro$0"', 'w">'),
        ("vue", "<p :title=\"t('a$0')\"", "b')\" hidden></p>"),
        ("vue", "<em>{{ t($0) }}", "key) }}</em>"),
        ("svelte", "<p>{user.$0}", "name}</p>"),
        ("typescriptreact", '<div className="ro$0"', 'w">'),
    ],
)
def test_a_reply_that_ends_the_tag_takes_the_place_of_the_editors_closers(language, line, reply):
    context = context_at(f"<template>\n  {line}\n</template>\n", language, Path("/shop/Cart"))
    whole = line.partition("$0")[0] + reply
    assert fitted(context, reply).applied_to(context) == f"<template>\n  {whole}\n</template>\n"


def test_an_import_joins_the_script_at_its_margin():
    above = '<script module>\n</script>\n<script lang="ts">\n\timport a from "a";\n\tlet n;\n'
    addition = place_import('import z from "z";', above, "svelte", Path("/shop/Cart.svelte"))
    assert (above[addition.offset :], addition.text) == ("\tlet n;\n", '\timport z from "z";\n')


_PIECES = ("<script>", "</script>", "<p", ">", "</p>", ' :a="', '"', "{", "}", "{#if ", "é\r\n")


@pytest.mark.parametrize("language", ["vue", "svelte"])
@given(st.lists(st.sampled_from([*_PIECES, "<!--", "-->", "{{", "}}"]), max_size=12).map("".join))
def test_code_keeps_its_offsets(language, text):
    syntax = syntax_for(language)
    assert len(syntax.parse(text).text) == len(syntax.parse_all(text).text) == len(text)
