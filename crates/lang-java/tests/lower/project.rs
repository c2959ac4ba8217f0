//! A Maven project in a temporary directory.

use std::fs;

use tempfile::TempDir;

/// It has Lombok if a file mentions it.
pub fn create(release: u32, files: &[(&str, &str)]) -> TempDir {
    let directory = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let lombok = match files.iter().any(|(_, text)| text.contains("lombok")) {
        true => {
            "<dependency><groupId>org.projectlombok</groupId><artifactId>lombok</artifactId>\
             <version>1.18.42</version></dependency>"
        }
        false => "",
    };
    let pom = format!(
        "<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>example</artifactId>\
         <version>1</version><properties><maven.compiler.release>{release}</maven.compiler.release>\
         <maven.compiler.proc>full</maven.compiler.proc>\
         <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding></properties><dependencies>{lombok}\
         <dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version>\
         <scope>test</scope></dependency></dependencies><build><plugins><plugin>\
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
