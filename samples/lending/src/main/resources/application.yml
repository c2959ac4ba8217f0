server:
  address: 127.0.0.1
mybatis:
  configuration:
    map-underscore-to-camel-case: true
lending:
  fine-per-day: "0.25"
  most-loans: 3
