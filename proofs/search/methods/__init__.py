"""Ways to choose points. Each yields the choices to try, and is sent what became of them."""
