"""The runner that a handler's file may call as it loads. Here `host run` does the scoring."""


class TrustBenchmarkRunner:
    def __init__(self, config: object = None) -> None:
        self.config = config

    def run(self, handler: object, *_: object, **__: object) -> None:
        print(f"warning: TrustBenchmarkRunner runs nothing here; score {type(handler).__name__} with `host run`")

    run_and_report = run
