"""Loaded by Schemathesis, which does not know that a zip is sent as plain bytes."""

import schemathesis

schemathesis.serializer.alias("application/zip", "application/octet-stream")
