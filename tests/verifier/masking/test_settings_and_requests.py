"""Values with no quotes, and the credentials of a request. Every secret here is made up."""

import pytest

from verifier.masking.redaction import redact
from verifier.source_text import SourceText


def shown(path, text):
    return "\n".join(SourceText(text.encode(), path).redacted_lines)


@pytest.mark.parametrize("secret", ["letmein", "XkQpLmWzRtYvBnHs"])
@pytest.mark.parametrize(
    ("path", "template"),
    [
        ("a.yml", "db:\n  password: @@\n  host: db"),
        ("a.yml", "- secret: @@ # For staging."),
        ("a.yml", "db: {user: app, password: @@}"),
        ("a.yml", "password: |\n  @@\n  @@\nhost: db"),
        ("a.yml", "- name: DB_PASSWORD\n  value: @@"),
        ("a.yml", '- name: DB_PASSWORD\n  value: "@@"'),
        ("a.yml", "# password: @@"),
        ("a.yml", "password: &shared @@\nother_password: *shared"),
        ("a.yml", 'password: !!str "@@"'),
        ("a.yml", "passwords:\n  - @@\n  - '@@'\n  - name: bob\nhost: db"),
        ("a.yml", 'api_keys: [@@, "@@"]'),
        ("config/secrets.yml", "DSN: @@"),
        ("a.py", 'get(url, auth=("bob", "@@"))'),
        ("a.py", "get(url, auth=HTTPBasicAuth(user, '@@'))"),
        ("", 'document.cookie = "sid=@@; path=/";'),
        ("compose.yaml", "    environment:\n      - db_password=@@\n      - MODE=test"),
        ("compose.yaml", '      - "DB_PASSWORD=@@"'),
        ("a.ini", "[db]\n  password = @@"),
        ("a.ini.dist", "password: @@"),
        ("a.properties", "db.password=@@"),
        ("a.properties", "spring.mail.password @@"),
        ("a.toml", "password = '@@'"),
        ("a.json", '{"name": "DB_PASSWORD", "value": "@@"}'),
        ("a.xml", '<entry key="db.password">@@</entry>'),
        ("a.xml", "<name>db.password</name>\n<value>@@</value>"),
        ("a.xml", "<password><![CDATA[@@]]></password>"),
        ("a.xml", '<db user="app" password="@@"/>'),
        ("a.sh", "  db_password=@@"),
        ("a.sh", "PGPASSWORD=@@ psql shop"),
        ("a.sh", "mysql -u app -p@@ shop"),
        ("a.sh", "docker login --password @@ registry"),
        ("Dockerfile", "ENV DB_PASSWORD @@"),
        ("Dockerfile", "ENV MODE=test DB_PASSWORD=@@ \\\n    API_TOKEN=@@"),
        ("Dockerfile", "ARG NPM_TOKEN=@@"),
        ("a.java", 'open("jdbc:mysql://db/shop?user=app&password=@@&ssl=true");'),
        ("a.py", 'connect("host=db password=@@ user=app")'),
        ("a.cs", 'Open("Password=@@;User Id=sa");'),
        ("", "password: @@"),
        ("", "It has\ndb.password=@@\nin it."),
    ],
)
def test_a_setting_is_masked_and_nothing_else(path, template, secret):
    masked = template.replace("@@", "[REDACTED]")
    assert shown(path, template.replace("@@", secret)) == masked
    assert redact(masked, path=path) == masked


@pytest.mark.parametrize("secret", ["correct horse battery", "pa$$(w;rd)", "a#b,c"])
def test_a_value_in_a_settings_file_runs_to_the_end_of_its_line(secret):
    assert shown("a.yml", f"password: {secret}  # Why.") == "password: [REDACTED]  # Why."


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "password = supplied\nclass A:\n    token: Token\nconnect(user=user, password=supplied)"),
        ("a.js", "login({\n  password: supplied\n})"),
        ("a.yml", "password: ${DB_PASSWORD}\ntoken: ${{ secrets.T }}\nsecret: *shared\npassword: {{ pw }}"),
        ("a.yml", "id-token: write\npersist-credentials: false\npassword:\n  min: 8\npassword_file: x"),
        ("a.sh", 'password=$1\ntoken=$(cat t)\nmysql -p"$PW" shop\ndocker run -u 1000:1000 x'),
        ("", "password = request.POST['pw']\npassword: str\nThe password: anyone can guess it."),
        ("", "curl -b cookies.txt -u admin:$PASSWORD -H 'Cookie: sid=<yours>; a=${A}' 'http://h/?token=../../x'"),
    ],
)
def test_code_and_references_stay_readable(path, text):
    assert shown(path, text) == text


@pytest.mark.parametrize("secret", ["letmein", "admin%7C17%7CaB9"])
@pytest.mark.parametrize(
    "template",
    [
        "GET / HTTP/1.1\r\nCookie: sid=@@; wordpress_logged_in_1f=@@\r\nHost: shop",
        "cookie: sid=@@",
        "Set-Cookie: sid=@@; Path=/; SameSite=Lax",
        "curl -H 'Cookie: sid=@@' http://shop/",
        'curl -b "a=@@; b=@@" http://shop/',
        "curl -s \\\n  -b sid=@@ \\\n  http://shop/",
        "curl -skb 'sid=@@' http://shop/",
        "curl --cookie sid=@@ http://shop/",
        "sqlmap -u http://shop/ --cookie='sid=@@'",
        "curl -u admin:@@ http://shop/",
        "curl -uadmin:@@ http://shop/",
        "curl --user 'admin:@@' http://shop/",
        "curl -u @@: http://shop/",
        "http -a admin:@@ shop/",
        "wget --user=admin --password=@@ http://shop/",
        "wget --http-password @@ --header='Cookie: sid=@@' http://shop/",
        "curl -d 'user=admin&password=@@&next=1' http://shop/",
        "http://shop/a;jsessionid=@@?x=1",
        "http://shop/?PHPSESSID=@@&x=1",
        "http://shop/?x=1&session_id=@@",
        'get(url, headers={"Cookie": "sid=@@"})',
        'get(url, cookies={"sid": "@@"})',
    ],
)
def test_a_requests_credentials_are_masked_and_nothing_else(template, secret):
    masked = template.replace("@@", "[REDACTED]")
    assert redact(template.replace("@@", secret)) == masked
    assert redact(masked) == masked


@pytest.mark.parametrize("header", ["Authorization: Token", "Authorization: Basic", "X-Api-Key:", "X-WP-Nonce:"])
def test_a_header_that_signs_in_is_masked(header):
    assert redact(f"curl -H '{header} YWRtaWabc' x") == f"curl -H '{header} [REDACTED]' x"


@pytest.mark.parametrize("path", ["", "a.yml"])
@pytest.mark.parametrize(
    "piece", ["curl -b '", "Cookie: a=", "curl -u", "password: ", " token=a", "cookies={", "?sid="]
)
def test_a_long_hostile_line_is_searched_to_its_end(piece, path):
    line = piece * (100_000 // len(piece))
    assert redact(line + "\nid = AKIA" + "Q" * 16, path=path).endswith("[REDACTED]")


@pytest.mark.parametrize(
    "template",
    [
        *("docker login -u bob -p @@ registry", "redis-cli -h db -a @@ ping", "ldapsearch -x -w @@ -b dc=shop"),
        *("smbclient //files/share -U bob%@@", "curl --oauth2-bearer @@ shop", "next=%2F%3Fpassword%3D@@%26x%3D1"),
        *("The admin password is @@.", "Log in with password @@ and look."),
    ],
)
def test_a_password_in_a_command_or_a_sentence_is_masked(template):
    assert redact(template.replace("@@", "Pr0seVal666")) == template.replace("@@", "[REDACTED]")


@pytest.mark.parametrize(
    "text", ["The password is weak.", "It stores the password sha256-hashed.", "a password 8-digit"]
)
def test_a_sentence_about_passwords_is_left(text):
    assert redact(text) == text
