create table book (id bigint auto_increment primary key, title varchar(200), price decimal(8, 2), stock int);
create table member (id bigint auto_increment primary key, name varchar(100), email varchar(200), status int);
create table loan (
  id bigint auto_increment primary key, book_id bigint, member_id bigint, due_date date, fine decimal(8, 2), status int
);

insert into book (title, price, stock) values ('A Field Guide to Lichens', 24.90, 2);
insert into member (name, email, status) values ('Ada', 'ada@example.com', 1);
