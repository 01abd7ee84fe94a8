"""The requests that go to every daemon: `stats` and `reload`."""

from typing import Any

from irseg_client.dealer import Dealer
from irseg_client.dispatcher import Dispatcher
from irseg_client.exchange import Exchange
from irseg_protocol import ServiceError


def submit_to_all(dispatcher: Dispatcher, method: str) -> dict[str, Exchange[Dealer]]:
    return {
        endpoint: dispatcher.submit(method, {}, endpoint)
        for endpoint in dispatcher.policy.endpoints
    }


def by_endpoint(exchanges: dict[str, Exchange[Dealer]], return_exceptions: bool) -> dict[str, Any]:
    """Return the outcomes, or raise an error of the first failure's kind that names them all."""
    outcomes = {endpoint: exchange.outcome for endpoint, exchange in exchanges.items()}
    errors = [outcome for outcome in outcomes.values() if isinstance(outcome, ServiceError)]
    if return_exceptions or not errors:
        return outcomes
    summary = type(errors[0])(
        "; ".join(
            f"{endpoint} failed: {outcome}" if outcome in errors else f"{endpoint} succeeded"
            for endpoint, outcome in outcomes.items()
        )
    )
    summary.code = errors[0].code
    raise summary
