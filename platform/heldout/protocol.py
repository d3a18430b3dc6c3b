"""What the site and its command-line client must agree on."""

from ipaddress import ip_address

MAX_CODE_BYTES = 256 * 1024


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
