"""A service whose customers each have many users, over one Wellkept server.

Each customer is a tenant, with one token that may name any of its users. The token decides the
tenant, so no mistake in this file can reach across tenants with it.

    export ACME_TOKEN=$(wellkept token create --tenant acme --role agent --any-user --json | jq -r .token)
    export GLOBEX_TOKEN=$(wellkept token create --tenant globex --role agent --any-user --json | jq -r .token)
    wellkept serve &
    WELLKEPT_URL=http://127.0.0.1:7471 python examples/multi_tenant_service.py
"""

import asyncio
import os
from collections.abc import Mapping
from contextlib import AsyncExitStack
from dataclasses import dataclass

from wellkept import AsyncMemory, SensitiveError


@dataclass(frozen=True)
class Caller:
    """Who has signed in. It comes from your own authentication, never from a model."""

    tenant: str
    user: str


class Service:
    """What a web framework's handlers would call. It keeps no state but one client a tenant."""

    def __init__(self, tenants: Mapping[str, AsyncMemory]) -> None:
        self._tenants = tenants

    async def tell(self, caller: Caller, key: str, text: str) -> str:
        try:
            return (await self._memory(caller).remember(text, key=key, source="user")).outcome
        except SensitiveError as error:
            return f"not saved: {error}"

    async def ask(self, caller: Caller, question: str) -> list[str]:
        return [hit.text for hit in await self._memory(caller).recall(question)]

    def _memory(self, caller: Caller) -> AsyncMemory:
        return self._tenants[caller.tenant].for_user(caller.user)


async def main() -> None:
    async with AsyncExitStack() as stack:
        tenants = {}
        for tenant in ("acme", "globex"):
            token = os.environ[f"{tenant.upper()}_TOKEN"]
            client = AsyncMemory(url=os.environ["WELLKEPT_URL"], token=token)
            tenants[tenant] = await stack.enter_async_context(client)
        service = Service(tenants)

        currencies = {
            Caller("acme", "u-1"): "euros",
            Caller("acme", "u-2"): "pounds",
            Caller("globex", "u-1"): "yen",
        }
        for caller, currency in currencies.items():
            await service.tell(caller, "currency", f"Invoices are in {currency}")
        for caller in [*currencies, Caller("globex", "u-2")]:
            print(f"{caller.tenant}/{caller.user}: {await service.ask(caller, 'invoices')}")


if __name__ == "__main__":
    asyncio.run(main())
