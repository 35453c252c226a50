"""Bristol Fashion circuits, read and written. docs/guide/bristol.md describes both."""
