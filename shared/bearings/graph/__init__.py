"""Which table is loaded from which: `readers` make readings, `loading` keeps them current, `model` joins them."""
