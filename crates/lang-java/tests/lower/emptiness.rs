//! Each model of a library's check predicts what the real function does.

use std::fmt::Write;

use api::{Case, Depth, End, Project, Scope, Surroundings, Value};
use pathsmith_lang_java::JavaProject;

use crate::project;

/// Classes, their methods, and the parameters of the subject that each is tried on, with `+` for passing two.
const CHECKS: &str = "
    org.springframework.util.StringUtils isEmpty,hasLength,hasText text
    org.springframework.util.CollectionUtils isEmpty list,map
    org.springframework.util.ObjectUtils isEmpty text,list,map,array,box
    org.springframework.util.Assert notNull,isNull,hasText,hasLength text
    org.springframework.util.Assert notEmpty list,map,array
    org.springframework.util.Assert isTrue,state flag
    org.apache.commons.lang.StringUtils isEmpty,isNotEmpty,isBlank,isNotBlank text
    org.apache.commons.lang.StringUtils equals text+other
    org.apache.commons.lang.ArrayUtils isEmpty,isNotEmpty array,numbers
    org.apache.commons.lang3.StringUtils isEmpty,isNotEmpty,isBlank,isNotBlank text
    org.apache.commons.lang3.StringUtils equals,isAnyBlank,isAnyEmpty,isNoneBlank,isNoneEmpty,isAllBlank,isAllEmpty text+other
    org.apache.commons.lang3.ArrayUtils isEmpty,isNotEmpty array,numbers
    org.apache.commons.lang3.ObjectUtils isEmpty,isNotEmpty text,list,map,array,box
    org.apache.commons.collections.CollectionUtils isEmpty,isNotEmpty list
    org.apache.commons.collections.MapUtils isEmpty,isNotEmpty map
    org.apache.commons.collections4.CollectionUtils isEmpty,isNotEmpty list
    org.apache.commons.collections4.MapUtils isEmpty,isNotEmpty map
    com.google.common.base.Strings isNullOrEmpty text
    com.google.common.collect.Iterables isEmpty list
    cn.hutool.core.util.StrUtil isEmpty,isNotEmpty,isBlank,isNotBlank text
    cn.hutool.core.util.StrUtil equals,hasBlank,hasEmpty,isAllBlank,isAllEmpty,isAllNotBlank,isAllNotEmpty text+other
    cn.hutool.core.collection.CollUtil isEmpty,isNotEmpty list,map
    cn.hutool.core.collection.CollectionUtil isEmpty,isNotEmpty list
    cn.hutool.core.map.MapUtil isEmpty,isNotEmpty map
    cn.hutool.core.util.ArrayUtil isEmpty,isNotEmpty array,numbers
    cn.hutool.core.util.ObjectUtil isNull,isNotNull,isEmpty,isNotEmpty text,list,map,array,box
    cn.hutool.core.lang.Assert notNull,isNull,notEmpty,notBlank text
    cn.hutool.core.lang.Assert notEmpty list,map,array
    cn.hutool.core.lang.Assert isTrue,isFalse,state flag";

const PARAMS: &str = "String text, String other, java.util.List<String> list, java.util.Map<String, String> map, \
    String[] array, int[] numbers, Long box, boolean flag";

const COPIERS: [&str; 2] = ["org.springframework.beans.BeanUtils", "cn.hutool.core.bean.BeanUtil"];

fn bodies() -> Vec<String> {
    let mut bodies = Vec::new();
    for row in CHECKS.lines().skip(1) {
        let [class, methods, args] = row.split_whitespace().collect::<Vec<_>>()[..] else { panic!("{row}") };
        for (method, arg) in methods.split(',').flat_map(|it| args.split(',').map(move |arg| (it, arg))) {
            bodies.push(match class.ends_with("Assert") {
                true => format!("{class}.{method}({arg}, \"no\"); return 1;"),
                false => format!("return {class}.{method}({}) ? 1 : 0;", arg.replace('+', ", ")),
            });
        }
    }
    bodies.extend(COPIERS.map(|class| {
        format!(
            "Form form = new Form(); form.setName(text); Form copy = new Form(); copy.setName(other); \
             {class}.copyProperties(form, copy); return \"a\".equals(copy.getName()) ? 1 : 0;"
        )
    }));
    bodies
}

/// Every pair of texts, beside containers that are null, empty and full in turn.
fn arguments() -> Vec<Vec<Value>> {
    let object = |value| Value::Pointer(Box::new(value));
    let text = |text: &str| object(Value::text(text));
    let texts = [Value::Zero, text(""), text(" \t"), text("a"), text(" a ")];
    let pairs = texts.iter().flat_map(|one| texts.iter().map(move |other| [one.clone(), other.clone()]));
    let containers = |turn: usize| {
        let count = turn % 3 / 2;
        let all = [
            object(Value::List(vec![text("a"); count])),
            Value::Map(vec![(Value::text("a"), text("b")); count]),
            Value::List(vec![text("a"); count]),
            Value::List(vec![Value::Int(0); count]),
            object(Value::Int(0)),
            Value::Bool(count > 0),
        ];
        all.map(|value| if turn.is_multiple_of(3) { Value::Zero } else { value })
    };
    pairs.enumerate().map(|(turn, pair)| [&pair[..], &containers(turn)].concat()).collect()
}

#[test]
fn models_of_checks_agree_with_the_real_libraries() {
    let bodies = bodies();
    let mut source = "package checks; public class Checks { public static class Form { private String name; \
        public String getName() { return name; } public void setName(String name) { this.name = name; } }\n"
        .to_owned();
    for (index, body) in bodies.iter().enumerate() {
        writeln!(source, "static int check{index}({PARAMS}) {{ {body} }}").unwrap();
    }
    let directory = project::create(8, &[("checks/Checks.java", &(source + "}"))]);
    let project = JavaProject::load(directory.path(), &Default::default()).unwrap();
    assert_eq!(ir::verify(project.program()), [""; 0]);
    let harness = project.harness(Default::default()).unwrap();
    let scope = Scope { program: project.program(), catalog: harness.catalog() };
    let (links, mut runner) =
        (symbolic::Links::new(scope.program), harness.start(Surroundings::Here).unwrap());
    for (index, body) in bodies.iter().enumerate() {
        let id = scope
            .catalog
            .callable_ids()
            .find(|id| scope.catalog[*id].name == format!("check{index}"))
            .unwrap();
        let cases: Vec<Case> = arguments().into_iter().map(|args| Case::new(id, args)).collect();
        let runs = runner.run(&cases, Depth::Full).unwrap();
        // A real copy goes through the bean's getters and setters, whose probes its model does not fire.
        let own = |mut edges: Vec<ir::Edge>| {
            edges.retain(|edge| Some(scope.program[edge.site()].function) == scope.catalog[id].function);
            edges
        };
        let ways: Vec<_> =
            runs.iter().map(|run| (own(run.edges().collect()), Some(run.end != End::Returned))).collect();
        assert!(ways.iter().any(|way| *way != ways[0]), "it always goes one way: {body}");
        for (case, way) in cases.iter().zip(ways) {
            let predicted = symbolic::predict(scope, &links, case);
            assert_eq!(
                (own(predicted.edges), predicted.panics),
                way,
                "{body}\n{}",
                project.spell(scope.catalog, case)
            );
        }
    }
}
