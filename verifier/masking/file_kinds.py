"""What a file's name says about the secrets in it."""

import re
from functools import lru_cache

from verifier.code_syntax import kind_of

CREDENTIALS = "a file of keys or passwords"

# The one list of the files of credentials. Such a file is never shown, uploaded or sent to a model.
_CREDENTIAL_FILES = re.compile(
    r"""(?ix) (?:\A|/) (?:
        \.env (?:[._-][^/]*|rc|~)? | [^/]+\.env | \.flaskenv | \.dev\.vars
        | [._]netrc | \.pgpass | pgpass\.conf | \.my(?:login)?\.cnf | \.?htpasswd | \.htdigest
        | \.git-credentials | \.npmrc | \.pypirc | \.dockercfg | \.s3cfg | \.boto | \.vault[_-](?:token|pass[^/]*)
        | id_(?:rsa|dsa|ecdsa|ed25519)(?:[_-][^/.]*)? | ssh_host_\w+_key | \.(?:ssh|gnupg)/.+
        | \.aws/credentials | \.docker/config\.json | \.kube/config | kubeconfig | \.(?:gem|cargo)/credentials[^/]*
        | (?:application_default_)?credentials\.json | client_secret[^/]*\.json | service[_-]?account[^/]*\.json
        | (?:secrets|credentials)\.(?:ya?ml|toml|ini|properties) | secrets\.json
        | [^/]*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|tfstate|tfvars)
    ) (?:\.(?:bak|backup|old|orig))? \Z"""
)
# As `kind_of` names them.
_PROGRAMS = frozenset(
    f".{extension}"
    for listed in (
        "py php c cs java rs sol dart js go kt scala groovy swift rb pl r ex erl lua hs clj vb",
        "html twig erb jsp aspx ejs hbs css",
    )
    for extension in listed.split()
)
_SETTINGS = re.compile(r"(?i)\.(?:ya?ml|ini|properties|toml|cfg|cnf|conf|config)(?:\.[a-z0-9]+)?\Z")


@lru_cache(maxsize=4096)
def holds_credentials(path: str) -> bool:
    return _CREDENTIAL_FILES.search(path) is not None and not is_program(path)


@lru_cache(maxsize=4096)
def is_program(path: str) -> bool:
    """In such a file, a word without quotes is a name and not a value."""
    return kind_of(path) in _PROGRAMS


def is_settings(path: str) -> bool:
    """In such a file, a value without quotes runs to the end of its line."""
    return _SETTINGS.search(path) is not None and not is_program(path)
