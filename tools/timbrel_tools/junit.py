"""A verification as JUnit XML, which CI systems show."""

from xml.etree import ElementTree

from timbrel_sim.verification import Verification
from timbrel_tools.terminal import printable


def junit_xml(verification: Verification) -> bytes:
    """A test case for each turn, and one for all that concerns no single turn."""
    cases = [(check.name, str(check.mismatch or "")) for check in verification.checks]
    others = verification.problems[sum(bool(failure) for _, failure in cases) :]
    cases.append(("the whole run", "; ".join(others)))
    counts = {"tests": str(len(cases)), "failures": str(sum(bool(f) for _, f in cases))}
    suites = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(suites, "testsuite", counts, name=verification.subject)
    for name, failure in cases:
        case = ElementTree.SubElement(suite, "testcase", classname="timbrel", name=printable(name))
        if failure:
            ElementTree.SubElement(case, "failure", message=printable(failure))
    ElementTree.indent(suites)
    return ElementTree.tostring(suites, "utf-8", xml_declaration=True)
