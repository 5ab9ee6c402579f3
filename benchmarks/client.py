"""A light HTTP client, so that the load leaves the cores to the server."""

import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.client import HTTPConnection

CONNECTIONS = 16
MOST_REQUESTS = 100_000


class Client:
    def __init__(self, port, headers):
        self.connection = HTTPConnection("127.0.0.1", port, timeout=600)
        self.headers = headers

    def time(self, path, body=None):
        """Seconds until the last byte, and whether it went well."""
        started = time.perf_counter()
        self.connection.request(
            "POST" if body else "GET", path, body and json.dumps(body).encode(), self.headers
        )
        response = self.connection.getresponse()
        while response.read(2**20):
            pass
        return time.perf_counter() - started, response.status < 300


def percentile(seconds, rank):
    return statistics.quantiles(seconds, n=100, method="inclusive")[rank - 1]


@dataclass
class Load:
    """Several short rounds add up, so that a slow minute of the machine hits all loads alike."""

    request: object
    seconds: float = 0
    latencies: list = field(default_factory=list)
    errors: int = 0

    def run(self, port, headers, seconds):
        started = time.perf_counter()

        def keep_asking(_):
            client, answers = Client(port, headers), []
            while time.perf_counter() - started < seconds and len(answers) < MOST_REQUESTS:
                answers.append(client.time(*self.request()))
            client.connection.close()
            return answers

        with ThreadPoolExecutor(CONNECTIONS) as pool:
            answers = [each for some in pool.map(keep_asking, range(CONNECTIONS)) for each in some]
        self.seconds += time.perf_counter() - started
        self.latencies += [latency for latency, _ in answers]
        self.errors += sum(not went_well for _, went_well in answers)

    @property
    def rate(self):
        return len(self.latencies) / self.seconds
