"""Five hosts on one account share a memory."""

import pytest
from hosts import HOSTS, Account, ClaudeCode, Codex, Copilot, Gemini, OpenCode

# Who saves, who is asked, the fact, its reason and the question.
HANDOVERS = [
    (
        ClaudeCode,
        Codex,
        "Deploys go to the heron cluster before production",
        "A direct deploy broke checkout",
        "How do deploys reach production?",
    ),
    (
        Codex,
        Gemini,
        "Invoices are rounded half to even",
        "The auditors found a drift of cents",
        "How are invoices rounded?",
    ),
    (
        Gemini,
        Copilot,
        "Thumbnails are cached for nine days",
        "The image service bills each resize",
        "How long are thumbnails cached?",
    ),
    (
        Copilot,
        OpenCode,
        "Translations are reviewed by the Porto office",
        "An agency mistranslated the terms",
        "Who reviews the translations?",
    ),
    (
        OpenCode,
        ClaudeCode,
        "Database backups are kept in the Oslo region",
        "The contract names that country",
        "Where are the database backups kept?",
    ),
]


@pytest.fixture(scope="module")
def account(tmp_path_factory):
    account = Account(tmp_path_factory.mktemp("sharing"))
    for host in HOSTS:
        host(account).connect()
    return account


@pytest.mark.parametrize(
    ("saver", "reader", "fact", "reason", "question"),
    HANDOVERS,
    ids=[f"{saver.name} to {reader.name}" for saver, reader, *_ in HANDOVERS],
)
def test_what_one_host_saves_reaches_another_with_the_prompt(
    account, saver, reader, fact, reason, question
):
    saver = saver(account)
    saver.ask("Carry on", saver.remember(text=fact, why=reason, source="user"))
    assert fact in account.wellkept("list")

    [request] = reader(account).ask(question).requests
    assert (request.count(fact), request.count(reason)) == (1, 1)
    assert [other for _, _, other, *_ in HANDOVERS if other in request] == [fact]


def test_doctor_passes_and_lists_every_host(account):
    report = account.wellkept("doctor")
    assert [host.name for host in HOSTS if host.name not in report] == []
