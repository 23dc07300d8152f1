web: gridlens serve --host 0.0.0.0 --port ${PORT:-8050}
worker: gridlens worker
