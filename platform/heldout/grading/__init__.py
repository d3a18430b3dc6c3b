"""Code, a challenge and a runner in; a result out. No database, HTTP or Linux."""
