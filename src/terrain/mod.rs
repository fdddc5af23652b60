//! The seeded terrain generator.
