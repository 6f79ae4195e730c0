"""Logins, tags, users and permissions."""
from management_api import Probe, described, pick, salted_hash
from scenarios.registry import scenario

ALL = {"configure": ".*", "write": ".*", "read": ".*"}


@scenario
def logins(probe: Probe) -> object:
    nobody = probe.send("GET", "overview", login=None)
    return {
        "none": [nobody.status, nobody.headers["www-authenticate"]],
        "wrong_password": probe.outcome("GET", "overview", login=(probe.user("ann", "management")[0], "wrong")),
        "unknown_user": probe.outcome("GET", "overview", login=(probe.vhost, "secret")),
        "no_tag": probe.outcome("GET", "overview", login=probe.user("bob", "")),
        "whoami": described(probe.send("GET", "whoami", login=probe.user("cy", "monitoring")).json, "name", "tags"),
    }


@scenario
def what_each_tag_may_read(probe: Probe) -> object:
    paths = ("overview", "nodes", "users", "vhosts", "permissions", "queues/{v}", "policies/{v}", "connections",
             "feature-flags", "deprecated-features", "definitions", "health/checks/alarms", "aliveness-test/{v}",
             "health/checks/is-in-service", "cluster-name")
    users = {tag: probe.user(tag, tag, ".*") for tag in ("management", "policymaker", "monitoring")}
    return {tag: {path: probe.outcome("GET", path, login=login) for path in paths} for tag, login in users.items()}


@scenario
def permissions_apply_to_requests(probe: Probe) -> object:
    limited, stranger = probe.user("ann", "management", "^mine"), probe.user("bob", "management")
    policy = {"pattern": "", "definition": {"max-length": 1}}
    return {
        "own_queue": probe.outcome("PUT", "queues/{v}/mine", {"durable": True}, limited),
        "other_queue": probe.outcome("PUT", "queues/{v}/theirs", {"durable": True}, limited),
        "policy": probe.outcome("PUT", "policies/{v}/p", policy, limited),
        "other_vhost": probe.outcome("GET", "queues/{v}", login=stranger),
        "other_vhosts_bindings": probe.outcome("GET", "queues/{v}/mine/bindings", login=stranger),
        "aliveness_of_other_vhost": probe.outcome("GET", "aliveness-test/{v}", login=stranger),
        "all_queues": probe.send("GET", "queues", login=stranger).json,
    }


@scenario
def users(probe: Probe) -> object:
    path, name = "users/{v}-ann", probe.vhost + "-ann"
    hashed = {"name": name, "tags": "management,policymaker", "password_hash": salted_hash("other"),
              "hashing_algorithm": "rabbit_password_hashing_sha512"}
    return {
        "made": probe.outcome("PUT", path, {"name": "", "password": "secret", "tags": "management"}),
        "logs_in": probe.outcome("GET", "whoami", login=(name, "secret")),
        "changed": probe.outcome("PUT", path, hashed),
        "read": described(probe.get(path), "name", "tags", "password_hash", "hashing_algorithm"),
        "logs_in_by_hash": probe.outcome("GET", "whoami", login=(name, "other")),
        "without_password": probe.outcome("PUT", path, {"password_hash": "", "tags": ["management"]}),
        "cannot_log_in": probe.outcome("GET", "whoami", login=(name, "")),
        "no_tags": [probe.outcome("PUT", path, {"password": "secret"}), probe.get(path)["tags"]],
        "flag_for_tags": [probe.outcome("PUT", path, {"password": "secret", "administrator": True}),
                          probe.get(path)["tags"]],
        "both": probe.outcome("PUT", "users/{v}-bob", hashed | {"password": "secret"}),
        "deleted": [probe.outcome("DELETE", path), probe.outcome("DELETE", path)],
    }


@scenario
def many_users_at_once(probe: Probe) -> object:
    def own(path: str) -> list[str]:
        return [user["name"] for user in probe.get(path) if user["name"].startswith(probe.vhost)]

    names = [probe.user("ann", "", ".*")[0], probe.user("bob", "")[0], probe.user("cy", "")[0]]
    return {
        "without_permissions": own("users/without-permissions"),
        "deleted": probe.outcome("POST", "users/bulk-delete", {"users": [*names[:2], probe.vhost + "-absent"]}),
        "left": own("users"),
        "no_list": probe.outcome("POST", "users/bulk-delete", {}),
    }


@scenario
def permissions(probe: Probe) -> object:
    path = "permissions/{v}/" + probe.user("ann", "")[0]
    return {
        "granted": [probe.outcome("PUT", path, ALL), probe.outcome("PUT", path, ALL | {"read": "^r"})],
        "read": probe.get(path),
        "of_user": probe.get("users/{v}-ann/permissions"),
        "of_vhost": sorted(row["user"] for row in probe.get("vhosts/{v}/permissions")),
        "listed": [pick(row, "read") for row in probe.get("permissions/") if row["user"].startswith(probe.vhost)],
        "incomplete": probe.outcome("PUT", path, {"read": ".*"}),
        "bad_pattern": probe.outcome("PUT", path, ALL | {"read": "("}),
        "no_user": probe.outcome("PUT", "permissions/{v}/{v}-absent", ALL),
        "no_vhost": probe.outcome("PUT", "permissions/{v}-absent/guest", ALL),
        "revoked": [probe.outcome("DELETE", path), probe.outcome("DELETE", path), probe.outcome("GET", path)],
    }
