"""The book file: schema, migrations and queries."""
