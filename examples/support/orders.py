"""The shop's own order table. It knows nothing of models or contracts."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

REFUNDABLE = ("PAID", "SHIPPED", "DELIVERED")

_TABLES = """
CREATE TABLE IF NOT EXISTS orders (
    orderId TEXT PRIMARY KEY, tenant TEXT, customer TEXT, status TEXT, amount INTEGER, currency TEXT,
    address TEXT, carrier TEXT, trackingNumber TEXT, lastEvent TEXT
);
CREATE TABLE IF NOT EXISTS refunds (
    number INTEGER PRIMARY KEY, orderId TEXT, amount INTEGER, reason TEXT, idempotencyKey TEXT UNIQUE
);
INSERT OR IGNORE INTO orders VALUES
    ('O202605070001', 'shop', 'demo-user', 'SHIPPED', 459000, 'VND',
     '12 Example Street', 'Example Post', 'EP0012345678', 'Left the Hà Nội depot'),
    ('O202605070002', 'shop', 'other-user', 'PAID', 1290000, 'VND', '34 Sample Road', NULL, NULL, NULL),
    ('O202605070003', 'shop', 'demo-user', 'PENDING', 89000, 'VND', '12 Example Street', NULL, NULL, NULL);
"""


class Orders:
    def __init__(self, path: Path) -> None:
        self._path = path
        with self._transaction() as database:
            database.executescript(_TABLES)

    def find(self, order_id: str) -> dict[str, Any] | None:
        with self._transaction() as database:
            row = database.execute("SELECT * FROM orders WHERE orderId = ?", (order_id,)).fetchone()
        return dict(row) if row else None

    def refund(self, order_id: str, reason: str, key: str | None) -> str | None:
        """The refund's number, or None if the order cannot be refunded now."""
        with self._transaction() as database:
            marked = "UPDATE orders SET status = 'REFUNDED' WHERE orderId = ? AND status IN (?, ?, ?)"
            if not database.execute(marked, (order_id, *REFUNDABLE)).rowcount:
                return None
            paid = "INSERT INTO refunds SELECT NULL, orderId, amount, ?, ? FROM orders WHERE orderId = ?"
            return f"R{database.execute(paid, (reason, key, order_id)).lastrowid:06}"

    def count_refunds(self) -> int:
        with self._transaction() as database:
            return int(database.execute("SELECT count(*) FROM refunds").fetchone()[0])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        # Handlers run on threads of their own, so each opens its own connection.
        with closing(sqlite3.connect(self._path)) as database, database:
            database.row_factory = sqlite3.Row
            yield database
