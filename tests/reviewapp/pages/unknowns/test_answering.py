import re
from html import unescape

import lxml.html
import pytest

from findings.models import Unknown
from tests.support.desk import claim, php
from tests.support.forms import Person, seen
from tests.support.questions import ANSWER, ASKED, OWN, STRIPS, answered, question, raised, rests_on

LIST = "/p/shop/unknowns/"
IN_PANE = {"HX-Request": "true"}


def text_of(response):
    return " ".join(lxml.html.fromstring(response.text).text_content().split())


def form_of(desk, page, action="answer", **values):
    form = next(each for each in Person(desk.cast.reviewer).forms(page) if each.action == action)
    form.values |= {"text": ANSWER} | values
    return form


@pytest.mark.parametrize(
    ("assertion", "function"),
    [
        ("Does `mode` reach Text::clean() or trim()?", "clean"),
        ("Does `esc_url( $a )` do it?", "esc_url"),
        ("Is `check_nonce` called?", "check_nonce"),
        ("Is `auth.php` loaded (always)?", ""),
    ],
)
def test_a_question_names_a_function_with_brackets_or_between_backticks(desk, assertion, function):
    assert raised(desk, assertion=assertion).function == function


def test_the_pane_shows_its_file_and_one_key_opens_the_asked_for_one_at_the_function(desk, signed_in):
    unknown, client = raised(desk, hints=["clean.php", "gone.php"]), signed_in("tester")
    pane = client.get(f"{LIST}{unknown.pk}/", headers=IN_PANE)
    assert ("system( $cmd );" in text_of(pane), "gone.php not in the source" in text_of(pane)) == (True, True)
    (link,) = lxml.html.fromstring(pane.text).xpath("//a[@data-key='s']/@href")
    cited = lxml.html.fromstring(client.get(link).text).xpath("//*[@class='cited']")
    assert [each.text_content() for each in cited] == ["12function clean( $text ) {"]


def test_a_findings_question_shows_its_exhibits(desk, signed_in):
    unknown = raised(desk, claim(), discovery="D1")
    assert "sink app/run.php:15" in text_of(signed_in("viewer").get(f"{LIST}{unknown.pk}/", headers=IN_PANE))


def test_a_test_in_the_pane_leads_to_its_own_page_and_takes_no_written_answer(desk, signed_in):
    test = raised(desk, type="needs_runtime_test")
    pane = lxml.html.fromstring(signed_in("tester").get(f"{LIST}{test.pk}/", headers=IN_PANE).text)
    assert (pane.xpath("//a[@data-key='f']/@href"), pane.xpath("//*[@data-key='n']")) == ([f"/p/shop/{test.route}"], [])


@pytest.mark.parametrize(
    ("role", "path", "words"),
    [
        ("tester", "app/keys.php", "[REDACTED"),
        ("viewer", "app/keys.php", "takes the tester's role"),
        ("tester", ".env", "never shown"),
    ],
)
def test_source_is_masked_and_shown_only_to_those_who_may_read_it(desk, signed_in, role, path, words):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    desk.write({path: php({3: f"$token = '{secret}';"})})
    page = text_of(signed_in(role).get(f"{LIST}{raised(desk, path=path).pk}/"))
    assert (words in page, secret in page) == (True, False)


def test_a_file_that_is_no_longer_as_pinned_is_not_shown(desk, signed_in):
    unknown = raised(desk)
    desk.write({ASKED: STRIPS})
    page = text_of(signed_in("tester").get(f"{LIST}{unknown.pk}/?show={ASKED}"))
    assert (f"{ASKED} cannot be shown" in page, "return strip" in page) == (True, False)


@pytest.mark.parametrize(
    ("typed", "stored"),
    [({}, [OWN, ASKED]), ({"paths": f"index.php\r\n{ASKED}"}, ["index.php", ASKED]), ({"paths": ""}, [])],
)
def test_the_person_adds_and_removes_files(desk, typed, stored):
    unknown = raised(desk)
    form_of(desk, f"{LIST}{unknown.pk}/", **typed).send()
    assert rests_on(unknown) == stored


def test_a_script_that_names_no_files_gets_the_default_ones(desk, signed_in):
    unknown = raised(desk)
    signed_in("reviewer").post(f"{LIST}{unknown.pk}/answer/", {"text": ANSWER} | seen(unknown))
    assert rests_on(unknown) == [OWN, ASKED]


def test_a_path_that_is_not_in_the_source_is_refused_by_name(desk):
    refused = form_of(desk, f"{LIST}{raised(desk).pk}/", paths="app/<b>.php").send()
    assert (refused.status_code, "app/<b>.php is not in the pinned source" in text_of(refused)) == (400, True)
    assert lxml.html.fromstring(refused.text).xpath("//textarea/text()") == [ANSWER, "app/<b>.php"]


@pytest.mark.parametrize("in_bulk", [False, True])
@pytest.mark.parametrize(("changed", "status"), [(ASKED, 409), ("index.php", 302)])
def test_an_answer_is_refused_if_one_of_its_files_changed_while_it_was_written(desk, in_bulk, changed, status):
    unknown = raised(desk)
    form = (
        form_of(desk, f"{LIST}?select=all&action=answer", "bulk") if in_bulk else form_of(desk, f"{LIST}{unknown.pk}/")
    )
    desk.write({changed: STRIPS})
    desk.scan(unknowns=[question()])
    response = form.send()
    assert (response.status_code, ANSWER in response.text) == (status, status == 409)


def test_an_outdated_answer_stays_in_view(desk, signed_in):
    unknown = answered(desk, raised(desk))
    desk.write({ASKED: STRIPS})
    desk.scan(unknowns=[question()])
    client = signed_in("reviewer")
    page = text_of(client.get(f"{LIST}{unknown.pk}/?show={ASKED}"))
    assert f"{ASKED} has changed. reviewer had answered: {ANSWER}" in page
    assert ("return strip" in page, "answer outdated" in client.get(LIST).text) == (True, True)


def test_answer_and_next_follows_the_list_without_javascript(desk):
    asked = [question("Is a() safe?"), question("Is b() safe?"), question("Is a() slow?"), question("Is a() used?")]
    desk.scan(unknowns=[*asked, question("Does a() run?", type="needs_runtime_test")])
    first, _, second, third, _ = (f"{LIST}{each.pk}/?function=a" for each in Unknown.objects.order_by("id"))
    visited = [second]
    for _ in range(3):
        visited.append(form_of(desk, visited[-1], next="").send().url)
    assert visited == [second, third, first, f"{LIST}?function=a"]


def test_like_questions_are_answered_at_once_and_each_rests_on_its_own_files(desk, signed_in):
    raised(desk)
    like = [question(), question("Is `clean` enough?", path="app/other.php", hints=[])]
    desk.scan(unknowns=[*like, question("Is trim() called?"), question("Run clean().", type="needs_runtime_test")])
    groups = signed_in("reviewer").get(f"{LIST}?group=function").text
    link = unescape(re.findall(r'href="([^"]*)">Answer all', groups)[0])
    assert form_of(desk, link, "bulk", paths="index.php").send().status_code == 302
    assert [rests_on(each) for each in Unknown.objects.filter(state="answered").order_by("id")] == [
        [OWN, ASKED, "index.php"],
        ["app/other.php", "index.php"],
    ]


def test_the_closed_tab_counts_what_it_lists(desk, signed_in):
    unknown = raised(desk, claim(), discovery="D1")
    desk.reject(unknown.finding)
    answered(desk, raised(desk, claim(), assertion="Another?"))
    page = lxml.html.fromstring(signed_in("viewer").get(f"{LIST}?type=closed").text)
    assert (page.xpath("//*[@data-count='closed']/text()"), len(page.xpath("//ol[@id='rows']/li"))) == (["2"], 2)


@pytest.mark.parametrize("address", ["", "?group=function", "?function=clean&select=all&action=answer", "{}/"])
def test_the_list_and_the_pane_take_at_most_12_queries(desk, signed_in, django_assert_max_num_queries, address):
    unknown, client = raised(desk), signed_in("owner")
    with django_assert_max_num_queries(12):
        assert client.get(LIST + address.format(unknown.pk), headers=IN_PANE).status_code == 200
