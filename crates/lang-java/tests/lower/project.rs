//! A Maven project in a temporary directory.

use std::fs;

use tempfile::TempDir;

/// Each with a word by which a file asks for it.
const LIBRARIES: [(&str, &str); 9] = [
    ("lombok", "org.projectlombok:lombok:1.18.42"),
    ("springframework", "org.springframework:spring-beans:5.3.39"),
    ("hutool", "cn.hutool:hutool-core:5.8.40"),
    ("commons.lang.", "commons-lang:commons-lang:2.6"),
    ("commons.lang3", "org.apache.commons:commons-lang3:3.17.0"),
    ("commons.collections.", "commons-collections:commons-collections:3.2.2"),
    ("commons.collections4", "org.apache.commons:commons-collections4:4.4"),
    ("google.common", "com.google.guava:guava:33.5.0-jre"),
    ("", "junit:junit:4.13.2"),
];

pub fn create(release: u32, files: &[(&str, &str)]) -> TempDir {
    let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let dependency = |(_, library): &(&str, &str)| {
        let parts = ["groupId", "artifactId", "version"].into_iter().zip(library.split(':'));
        let parts: String = parts.map(|(tag, text)| format!("<{tag}>{text}</{tag}>")).collect();
        format!("<dependency>{parts}</dependency>")
    };
    let wanted = LIBRARIES.iter().filter(|(word, _)| files.iter().any(|(_, text)| text.contains(word)));
    let dependencies: String = wanted.map(dependency).collect();
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>example</artifactId>\
         <version>1</version><properties><maven.compiler.release>{release}</maven.compiler.release>\
         <maven.compiler.proc>full</maven.compiler.proc>\
         <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding></properties><dependencies>{dependencies}\
         </dependencies><build><plugins><plugin>\
         <artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin></plugins></build></project>"
    );
    fs::write(directory.path().join("pom.xml"), pom).unwrap();
    for (name, text) in files {
        let path = directory.path().join("src/main/java").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    directory
}
