"""A small rule folder with a table, an extractor, declared facts, and rules that read them."""

CATALOGUE = "sku,name,price\n007,desk lamp,19.5\n012,fig,2\n040,oak table,120\n"
FILES = {
    "ucwm.toml": '[facts]\ncustomer = ["tier", "orders"]\n',
    "rules_cozo/tables/product.csv": CATALOGUE,
    "rules_cozo/keywords/en/shop.toml": '[product_name]\ntable = "product"\ncolumn = "name"\n',
    "rules_cozo/extract/item.cozo": """
        ?[confidence, from, to, sku, price, count_from, count_to] :=
            mention['product_name', sku, at, to], product[sku, _, price], value[from, at, _],
            count_from = from, count_to = at, confidence = 0.9;
        ?[confidence, from, to, sku, price, count_from, count_to] :=
            mention['product_name', sku, from, to], product[sku, _, price], not value[_, from, _],
            count_from = null, count_to = null, confidence in [0.5, 0.7];
        veto[from, to] := word['fig', from, at], word['leaf', at, to];
    """,
    "translations/extract/item.md": """# item

Finds a product of the catalogue.

## Rules

- `veto`: A fig leaf is no fig.

## Finds

- "2 figs and a desk lamp" -> "2 figs" {"sku": "012", "count": "2"}; "desk lamp" {"price": 19.5, "count": null}

## Finds nothing

- "A fig leaf"
""",
    "rules_cozo/gates/is_dear.cozo": """
        ?[confidence, from, to] :=
            found_item[_, from, to, _, price, _, _], price > 100, not customer['gold', _], confidence = 0.9;
    """,
    "translations/gates/is_dear.md": """# is_dear

Detects a product that is dear, for a customer who is not a gold one.

## Confidence

| Confidence | When |
|---|---|
| 0.9 | It costs over 100. |

## Fires

- "An oak table"

## Does not fire

- "An oak table" with {"facts": {"customer": [["gold", 3]]}}
""",
}
