import pytest

from tests.support.running import Agent


@pytest.fixture
def calculator():
    return Agent("calculator")


@pytest.fixture
def answer(calculator):
    return lambda expression, digits=None: calculator.ask("calculate", expression=expression, digits=digits)


@pytest.fixture
def refusal(calculator):
    return lambda expression, digits=None: calculator.refusal("calculate", expression=expression, digits=digits)
