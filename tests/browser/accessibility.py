"""axe-core's view of the page in the browser."""

from axe_core_python.selenium import Axe


def serious_findings(dashboard):
    """Each serious or critical violation, with the elements at fault."""
    violations = Axe().run(dashboard.driver)["violations"]
    return [
        f"{violation['id']}: {node['html'][:200]} {node['failureSummary'][:200]}"
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    ]
