//! The viewer in a real window.
