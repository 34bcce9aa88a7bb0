from tests.support.desk import php

PAGE = "/p/shop/coverage/"


def test_a_member_sees_the_page_and_an_outsider_does_not(signed_in):
    assert "No run has been filed yet" in signed_in("viewer").get(PAGE).text
    assert signed_in("outsider").get(PAGE).status_code == 404


def test_the_demo_shows_breadth_and_depth_and_names_its_gaps(desk, signed_in):
    desk.load_demo()
    page = signed_in("viewer").get(PAGE).text
    assert all(words in page for words in ("Coverage is not recall", "<b>10 of 12</b>", "<b>1.4</b>"))
    assert page.index("includes/suppliers.php") < page.index("lanternstock/uninstall.php")


def test_a_scanner_that_says_nothing_shows_not_stated_and_no_percentage(desk, signed_in):
    desk.scan()
    page = signed_in("viewer").get(PAGE).text
    assert ("Coverage not stated" in page, "%</b>" in page, "Nobody looked" in page) == (True, False, False)


def test_a_folders_name_stays_text_in_its_link_and_the_link_works(desk, signed_in):
    desk.write({"a&b #<i>/x.php": php({})})
    desk.scan(files=[])
    client, link = signed_in("viewer"), "?folder=a%26b%20%23%3Ci%3E/"
    assert f'<a href="{link}">a&amp;b #&lt;i&gt;/</a>' in client.get(PAGE).text
    assert "<td>x.php</td>" in client.get(PAGE + link).text


def test_even_the_view_that_rebuilds_takes_12_queries_and_says_that_its_list_is_capped(
    desk, signed_in, django_assert_max_num_queries
):
    desk.write({f"lib/{number % 9}/{number}.php": "<?php\n" for number in range(60)})
    for tool in "abcde":
        desk.scan(files=[{"path": "index.php"}], gaps=[{"path": "app/", "kind": "excluded"}], tool={"name": tool})
    client = signed_in("viewer")
    with django_assert_max_num_queries(12):
        assert "the first 50 of 62 gaps" in client.get(PAGE).text


def test_without_source_a_folders_total_is_only_of_the_files_that_reports_name(desk, signed_in):
    desk.scan(files=[{"path": "app/run.php"}], gaps=[{"path": "app/other.php", "kind": "failed"}], source=False)
    assert "1 of 2 named" in " ".join(signed_in("viewer").get("/p/shop/coverage/").text.split())
