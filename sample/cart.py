"""A shopping cart. Start a new method at the end and watch the status bar."""

from dataclasses import dataclass, field


@dataclass
class Item:
    name: str
    price: float
    quantity: int = 1


@dataclass
class Cart:
    items: list[Item] = field(default_factory=list)

    def add(self, item: Item) -> None:
        self.items.append(item)

    def count(self) -> int:
        return sum(item.quantity for item in self.items)

    def total(self) -> float:
        return sum(item.price * item.quantity for item in self.items)
