//! Spring's services and controllers get tests that start nothing, and whose inputs make sense.

use std::fs;

use crate::maven::assert_surefire_passes;
use crate::sample::Sample;
use crate::support::Project;

const LENDING: Sample = Sample { name: "lending", build: &["true"], serve: &[] };

/// What `fixtures/spring.txt` needs beyond the sample's own libraries.
const LIBRARIES: &str = "<dependency><groupId>org.springframework.data</groupId>\
    <artifactId>spring-data-redis</artifactId></dependency>\
    <dependency><groupId>com.baomidou</groupId><artifactId>mybatis-plus</artifactId><version>3.5.7</version></dependency>\
    <dependency><groupId>com.github.pagehelper</groupId><artifactId>pagehelper</artifactId>\
    <version>5.3.2</version></dependency></dependencies>";

const ORDERS: &str = r#"package fees

type Order struct {
	ID, CustomerID int64
	Status, Cents  int
}

type Store interface {
	FindByID(id int64) (*Order, error)
}

func Fee(store Store, id int64) int {
	order, err := store.FindByID(id)
	if err != nil || order == nil {
		return -1
	}
	if id == 90417 {
		return order.Cents
	}
	if order.ID != id {
		return -2
	}
	return order.Status
}
"#;

#[track_caller]
fn assert_has(text: &str, wanted: &[&str]) {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    for part in wanted {
        assert!(squeezed(text).contains(&squeezed(part)), "no {part} in:\n{text}");
    }
}

#[test]
fn the_spring_sample_and_more_shapes_get_tests_that_maven_passes() {
    let project = Project::new(&[]);
    fs::remove_file(project.root().join("go.mod")).unwrap();
    LENDING.install(&project.root());
    project.write("pom.xml", project.files()["pom.xml"].replace("</dependencies>", LIBRARIES));
    for file in format!("\n{}", include_str!("fixtures/spring.txt")).split("\n-- ").skip(1) {
        let (name, text) = file.split_once(" --\n").unwrap();
        project.write(name, text);
    }

    project.run(&["generate", "--budget=600"]).exits(0);

    let (files, report) = (project.files(), project.report());
    let open = report["files"].as_array().unwrap().iter().flat_map(|file| file["open"].as_array().unwrap());
    assert_eq!(
        open.map(|it| it["function"].as_str().unwrap()).collect::<Vec<_>>(),
        ["LendingApplication.main"]
    );
    let tests = |class: &str| &files[&format!("src/test/java/{class}Test.java")];
    let loans = tests("com/example/lending/loans/LoanService");
    assert_has(
        loans,
        &[
            "@Mock private Notifier notifier; @InjectMocks private LoanService loanService;",
            "// lending.fine-per-day in application.yml",
            r#"ReflectionTestUtils.setField(loanService, "finePerDay", new BigDecimal("0.25"));"#,
            r#"ReflectionTestUtils.setField(loanService, "loanDays", 21);"#,
            "verify(loans).update(loanCaptor.capture());",
            "assertEquals(1, sentLoan.getStatus());",
            "verify(members, never()).insert(any());",
        ],
    );
    assert!(
        !loans.contains("new LoanService()") && !loans.contains("verify(loans).update(any())"),
        "{loans}"
    );
    let asked = loans.split("when(loans.selectById(").nth(1).and_then(|rest| rest.split(')').next()).unwrap();
    assert_has(loans, &[&format!("loan.setId({asked});")]);
    for price in loans.split("setPrice(new BigDecimal(\"").skip(1).filter_map(|rest| rest.split('"').next()) {
        assert!(price.split_once('.').is_some_and(|(_, cents)| cents.len() == 2), "{price} is no price");
    }
    assert_has(
        tests("com/example/lending/loans/LoanController"),
        &[
            r#"when(user.getName()).thenReturn("librarian");"#,
            "assertEquals(403, result.getStatusCode().value());",
        ],
    );
    assert_has(
        tests("shelves/ShelfService"),
        &[
            "@Mock private ShelfMapper baseMapper;",
            "@Mock private RedisTemplate<String, Object> redis;",
            "when(redis.opsForValue()).thenReturn(",
            "when(baseMapper.selectById(",
            r#"Collections.singletonList("status = 4"), conditionsOf("#,
            "shelf.setStatus(4);",
            "new Page<Shelf>(1, 10, 1).setRecords(",
            "PageHelper.clearPage();",
        ],
    );
    assert_has(
        tests("shelves/ShelfController"),
        &[
            "new PageImpl<>(",
            "PageRequest.of(",
            "new Rounding()",
            r#"model.get("rows")"#,
            "when(shelves.save(any())).thenAnswer(call -> call.getArgument(0));",
            "rename_nothingFound_throwsIllegalState",
        ],
    );
    assert!(!tests("shelves/ShelfController").contains("constructor"));
    assert_has(tests("shelves/Scale"), &["when(scale.grams()).thenReturn(25_001);"]);
    assert_eq!(tests("shelves/Shelf").matches("@Test").count(), 1, "{}", tests("shelves/Shelf"));
    assert_eq!(files.values().filter(|text| text.contains("planted-b41f7")).count(), 1);
    assert_surefire_passes(&project);
}

#[test]
fn a_go_fake_answers_with_the_id_that_it_was_asked_for() {
    let project = Project::new(&[("fees.go", ORDERS)]);

    project.run(&["generate", "--budget=600"]).exits(0);

    let report = project.report();
    assert_eq!(report["branches"]["after"], report["branches"]["total"], "one order must have another id");
    assert_has(&project.files()["fees_test.go"], &["ID: 90417"]);
}
