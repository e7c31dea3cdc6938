//! JUnit XML. It has no times, so that the same suite gives the same bytes.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::ledger::{Case, Ledger};

/// Text without the two characters that XML forbids beside the control characters.
fn legal(text: &str) -> String {
    text.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

fn test_case(case: &Case) -> TestCase {
    let status = case.failure.as_ref().map_or(TestCaseStatus::success(), |failure| {
        let kind = if failure.is_error { NonSuccessKind::Error } else { NonSuccessKind::Failure };
        let (mut status, text) = (TestCaseStatus::non_success(kind), legal(&failure.to_string()));
        status
            .set_type(legal(&failure.rule))
            .set_message(text.lines().next().unwrap_or_default())
            .set_description(&text);
        status
    });
    let mut test = TestCase::new(legal(&case.title()), status);
    test.set_classname(legal(&multiplus_input::printable(&case.name)));
    test
}

/// A `testcase` for each of a ledger's cases.
pub fn junit(ledger: &Ledger) -> String {
    let (mut report, mut suite) = (Report::new("multiplus"), TestSuite::new("multiplus"));
    suite.add_test_cases(ledger.cases.iter().map(test_case));
    report.add_test_suite(suite);
    report.to_string().expect("it is written to memory")
}
