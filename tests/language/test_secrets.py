import pytest

from kairo.language.secrets import MASK, mask_secrets


@pytest.mark.parametrize(
    ("message", "secret"),
    [
        ("My wifi password is hunter2blue", "hunter2blue"),
        ("card 4111 1111 1111 1111, expires soon", "4111"),
        ("Here's my API key: sk-abc123def456ghi789jkl012mno345pqr", "abc123"),
        ("The PIN for my bank card is 4821", "4821"),
        ("the wifi password is buttercup if you need it", "buttercup"),
        ('db = connect(user="ana", password="s3cr3tpw")', "s3cr3tpw"),
        ("My password is $Unshine24", "Unshine"),
        ('password: "%Tq81xz"', "Tq81"),
        ("my password is Tr0ub(4dor", "4dor"),
        ("postgres://ana:s3cr3tpw@db/main is the URL", "s3cr3tpw"),
    ],
)
def test_secrets_are_masked(message, secret):
    masked = mask_secrets(message)
    assert secret not in masked and MASK in masked


@pytest.mark.parametrize(
    "message",
    [
        "I forgot my password again.",
        "My locker is 58.",
        "My password is unchanged.",
        "Reset the password: did not work",
        "password = getpass.getpass()",
        "```python\nimport getpass\npassword = getpass.getpass('Password: ')\nlogin(user, password=password)\n```",
        'token = os.environ["API_TOKEN2"]',
        "How do I run a secret santa draw? There's 12 of us in the family and we capped gifts at £25 each.",
        "def check(password: str, secret: bytes) -> bool:",
        "password = form.password2",
        "password: ${DB_PASSWORD}",
        "Invoice 2026-10442 is for $1,204.",
        "The key is under the mat.",
    ],
)
def test_ordinary_words_and_numbers_are_not_masked(message):
    assert mask_secrets(message) == message
