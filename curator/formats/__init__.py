"""Stories, file names and tables in; tables and books out."""
