"""Which table is loaded from which: `kinds` picks a reader, `loading` keeps readings current, `model` joins them."""
