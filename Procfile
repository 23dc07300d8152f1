web: gridlens serve --port ${PORT:-8050}
