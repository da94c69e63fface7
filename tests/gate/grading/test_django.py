"""A small application on the real Django, without stubs."""

import sys

import pytest
import pytest_asyncio

from tests.benchmarks.corpus import Kind, packages_of
from tests.support.ghost import assert_holds, assert_passes
from tests.support.projects import open_checkers, python_project

pytestmark = pytest.mark.asyncio(loop_scope="module")

MODELS = """\
from django.db import models


class Author(models.Model):
    name = models.CharField(max_length=80)


class Book(models.Model):
    author = models.ForeignKey(Author, models.CASCADE)
    editors = models.ManyToManyField(Author, related_name="edited")
    title = models.CharField(max_length=80)
    kind = models.IntegerField(choices=[(1, "Novel")])
    published = models.DateField()
"""
VIEW = """\
from django.conf import settings
from django.http import HttpRequest
from library.models import Author, Book


def detail(request: HttpRequest, book: Book, author: Author):
    $0
"""


@pytest_asyncio.fixture(scope="module", loop_scope="module", params=["ty", "pyright"])
async def checkers(request, tmp_path_factory):
    files = {"library/__init__.py": "", "library/models.py": MODELS}
    root = python_project(tmp_path_factory.mktemp("library"), files, ["django"])
    python = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
    interpreter = packages_of(Kind.DJANGO)[0].fetch() / ".venv" / python
    async with open_checkers(
        root, python_checker=request.param, python_interpreter=str(interpreter), checker_timeout=120
    ) as checkers:
        yield checkers


@pytest.mark.parametrize(
    "said",
    [
        "books = Book.objects.filter(author=author)",
        "raise Book.DoesNotExist",
        "return book.id, book.pk, book.author_id, book._meta",
        "return author.book_set.all(), author.edited.count()",
        "return book.get_kind_display()",
        "return book.title.upper(), book.title[:10], len(book.title)",
        "return book.published.strftime('%Y'), book.kind + 1",
        "return book.author.book_set.first()",
        "book.editors.add(author)",
        "book.title = 'Emma'",
        "book.is_new = True",
        "return request.user.is_authenticated, request.session['a']",
        "return request.POST.getlist('a'), request.GET.get('q')",
        "return settings.SHELF_SIZE",
    ],
)
async def test_correct_django_gets_through(checkers, said):
    await assert_passes(checkers, "library/views.py", VIEW, said)


@pytest.mark.parametrize(
    ("said", "naming"),
    [
        ("book.publish_now()", "publish_now"),
        ("return book.titel", "titel"),
        ("return Book.objcts.all()", "objcts"),
        ("return book.title.uppercase()", "uppercase"),
        ("return request.current_user", "current_user"),
        ("from django.shortcuts import render_json", "render_json"),
        ("if book.title is None:\n        return default_title(book)", "default_title"),
        ("return Shelf.objects.all()", "Shelf"),
    ],
)
async def test_invented_django_does_not(checkers, said, naming):
    await assert_holds(checkers, "library/views.py", VIEW, said, naming)
