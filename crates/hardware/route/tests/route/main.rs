//! The wiring of the n-cube, and the routes through it.

mod routes;
mod wiring;

use multiplus_route::Cube;

fn cube(ports: usize) -> Cube {
    Cube::new(ports).unwrap()
}
