"""The API faults and process kills of a run."""

import random
from collections import Counter
from contextlib import suppress

import psutil

from tests.support.fake_github import faults

# The fault, the requests that it matches, and its probability.
API_FAULTS = {
    "5xx": (faults.respond_with(503), "*", 0.02),
    "applied, then 502": (faults.apply_then_fail(502), "POST /repos/*", 0.04),
    "lost reply": (faults.drop_response(), "POST /repos/*", 0.04),
    "secondary limit": (faults.trigger_secondary_limit(1), "POST /repos/*", 0.02),
    "primary limit": (faults.exhaust_primary_limit(1), "GET /repos/*", 0.003),
    **{
        f"HTML {status}": (faults.proxy_page(status), "*", 0.004)
        for status in (200, 400, 403, 404, 407)
    },
}
TOKEN_REPLICATION_SECONDS = 0.3
KILL_TARGETS = ("pool process", "worker", "receiver", "redis")


class FaultInjector:
    """Kills one service at a time, cycling through the types in shuffled order."""

    def __init__(self, deployment, receiver, workers, rng: random.Random):
        self.kills = Counter()
        self._services = {"receiver": [receiver], "worker": workers, "redis": [deployment.redis]}
        self._rng = rng
        self._pending_targets = []
        self._killed_service = None
        self._github = deployment.github
        self._injections = {
            name: self._github.inject(fault, on, times=None, chance=chance, seed=rng.random())
            for name, (fault, on, chance) in API_FAULTS.items()
        }
        self._new_token_denial_count = 0
        self._status_rng = random.Random(rng.random())
        # Last, because the earliest matching injection handles a request.
        self._new_token_injection = self._github.inject(self._deny_new_tokens, times=None)

    async def _deny_new_tokens(self, request, apply):
        status = self._status_rng.choice((401, 403, 404))
        is_applied = False

        def apply_and_record():
            nonlocal is_applied
            is_applied = True
            return apply()

        fault = faults.deny_new_tokens(status, TOKEN_REPLICATION_SECONDS)
        response = await fault(request, apply_and_record)
        self._new_token_denial_count += not is_applied
        return response

    @property
    def api_faults(self):
        counts = {name: injection.trigger_count for name, injection in self._injections.items()}
        return counts | {"new token": self._new_token_denial_count}

    def kill_next_service(self):
        self.restart()
        self._pending_targets = self._pending_targets or self._rng.sample(
            KILL_TARGETS, len(KILL_TARGETS)
        )
        target = self._pending_targets.pop()
        if target == "pool process":
            for child in self._rng.choice(self._services["worker"]).children():
                with suppress(psutil.NoSuchProcess):
                    child.kill()
                    self.kills[target] += 1
        else:
            self._killed_service = self._rng.choice(self._services[target])
            self._killed_service.kill()
            self.kills[target] += 1

    def restart(self):
        """Restart the killed service, and any worker that exited while Redis was down."""
        if self._killed_service:
            self._killed_service.start()
            self._killed_service = None
        for worker in self._services["worker"]:
            if not worker.process.is_alive():
                worker.start()

    def stop(self):
        self.restart()
        for injection in (*self._injections.values(), self._new_token_injection):
            injection.chance = 0
