import pytest

from verifier.web_addresses import is_web_address


@pytest.mark.parametrize("url", ["http://127.0.0.1:8080/v1", "https://kim:pw@example.org/hook?a=1", "http://[::1]"])
def test_an_http_address_with_a_host_is_taken(url):
    assert is_web_address(url)


@pytest.mark.parametrize(
    "url",
    ["", "example.org", "ftp://example.org", "http://", "http://a:0", "http://a:65536", "http://[", "http://a/\nb"],
)
def test_any_other_address_is_refused(url):
    assert not is_web_address(url)
