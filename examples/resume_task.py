"""A long task outlives its worker: the first one dies halfway, and a replacement finishes.

python examples/resume_task.py
"""

import multiprocessing
import os

from wellkept import Memory

TASK = "refunds"
PLAN = ["Add the table", "Write the endpoint", "Send the receipt", "Update the help page"]


def work(worker: str, dies_at: int | None) -> None:
    """A worker knows nothing but the task's name."""
    with Memory(user="example") as person:
        memory = person.as_agent()
        # A model would be given this page as its prompt. This worker just follows the plan.
        print(f"--- {worker} reads:\n{memory.task_resume(TASK).text}", flush=True)
        record = memory.task_show(TASK).record
        assert record
        for item in record.items:
            if item.status not in ("todo", "doing"):
                continue
            memory.task_set(TASK, item.number, "doing")
            if item.number == dies_at:
                memory.task_note(TASK, "Amounts are in cents", kind="decision", why="No rounding")
                os._exit(1)
            memory.task_set(TASK, item.number, "done")
            print(f"{worker} did: {item.text}", flush=True)


def main() -> None:
    with Memory(user="example") as memory:
        memory.task_start(TASK, "Customers can get refunds", items=PLAN)
        for worker, dies_at in [("The first worker", 3), ("Its replacement", None)]:
            process = multiprocessing.Process(target=work, args=(worker, dies_at))
            process.start()
            process.join()
        print(memory.task_close(TASK).text)


if __name__ == "__main__":
    main()
