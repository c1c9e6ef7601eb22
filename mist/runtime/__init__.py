"""Devices, downloads, the cache and progress. Of `mist` it imports only `errors`."""
