"""In each sample, the lines that start with `|` are the definition."""

import pytest

from agentgit.anchors.definitions import definition_lines
from agentgit.errors import AgentGitError

SAMPLES = {
    "a.py::Cart.total": '''
 def total(): ...
 class Cart:
     "def total(self):"
|    @cached(
|        3,
|    )
|    async def total(
|        self,
|    ):
|        return """
|def other():
|"""

     # about the next
     def totals(self): ...''',
    "a.py::total": """
 class Cart:
     def total(self): ...
|def total():
|    return 1
 total()""",
    "a.ts::total": """
 import { type total } from './x'
 if (total(cart)) {
 }
|export const total = async (cart: Cart): Promise<number> => {
|  return '}'
|}
 total(cart)""",
    "a.ts::bind": """
|async function bind<
|  T,
|>(port: T): Promise<
|  { ok: true }
|> {
|  return 1
|}
 bind(1)""",
    "a.js::Cart.total": """
 class Cart {
|  static async total(items) {
|    // }
|  }
   other() { this.total(1) }
 }""",
    "a.go::Cart.Total": """
 func (o *Order) Total() int { return 0 }
|func (c *Cart) Total() (int, error) {
|\treturn 1, nil
|}""",
    "a.go::Cart": """
|type Cart struct {
|\tItems []Item
|}
 func (c *Cart) Total() {}""",
    "a.rs::Cart::total": """
 impl<'a> Priced for Cart<'a> {
|    #[inline]
|    pub(crate) fn total<T>(&self) -> u32
|    where
|        T: Copy,
|    {
|        1
|    }
 }
 fn total() {}""",
    "a.c::total": """
 static int total(struct cart *c);
|static int total(struct cart *c)
|{
|  return 0;
|out:
|  return total(c);
|}
 int x;""",
    "a.cpp::Cart::total": """
 int Order::total() const { return 0; }
|int Cart::total() const {
|  return 1;
|}""",
    "A.java::total": """
 class Cart {
|  @Override
|  public List<Price> total(int n) throws IOException {
|    return total(n - 1);
|  }
 }""",
    "A.cs::Total": """
 class Cart
 {
|    public int Total(int n)
|    {
|        return 1;
|    }
 }""",
    "a.rb::total": """
 class Cart
|  def self.total(items)
|    items.sum
|  rescue TypeError
|    0
|  end
   def total?; end
 end""",
    "a.sh::total": """
|total() {
|  echo "}"
|}
 total""",
}


@pytest.mark.parametrize("place", SAMPLES)
def test_a_name_gives_its_definition(place):
    path, _, name = place.partition("::")
    rows = SAMPLES[place].split("\n")
    marked = [number for number, row in enumerate(rows) if row.startswith("|")]
    assert list(definition_lines(path, [row[1:].encode() for row in rows], name)) == marked


def test_a_name_that_is_missing_or_in_two_places_is_refused():
    lines = b"class A:\n  def run(self): ...\nclass B:\n  def run(self): ...\ngo()".split(b"\n")
    with pytest.raises(AgentGitError, match="at lines 2-2, 4-4; use"):
        definition_lines("a.py", lines, "run")
    for name in ("go", "C.run", "(*"):
        with pytest.raises(AgentGitError, match="defines no function or class"):
            definition_lines("a.py", lines, name)
