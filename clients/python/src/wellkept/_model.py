"""The base of every result."""

from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    # Fields that a newer server adds are kept. Schemas are built on first use, for a quick import.
    model_config = ConfigDict(extra="allow", populate_by_name=True, defer_build=True)
