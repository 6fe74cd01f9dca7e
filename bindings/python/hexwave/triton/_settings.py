"""What `activate` was last given."""

from dataclasses import dataclass


@dataclass
class Settings:
    target: str = ""
    check: bool = False
    autotune: str = "all"
    threads: int = 0
    timeout: float = 0


settings = Settings()
