import pytest

from bearings.errors import UserError


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("postgresql://anna:s3cret@db/x failed", "postgresql://anna:***@db/x failed"),
        ("svn://anna:p@ss/w@host/repo", "svn://anna:***@host/repo"),
        ("postgresql://db/x?user=a&password=s3cret&b=1", "postgresql://db/x?user=a&password=***&b=1"),
        ("svn://host:3690/repo and git@host:repo.git", "svn://host:3690/repo and git@host:repo.git"),
    ],
)
def test_a_message_never_holds_the_password_of_a_url(given, shown):
    assert str(UserError(given)) == shown
