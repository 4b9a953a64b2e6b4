create table orders (id text primary key, item text, price real, refunded_to text);
insert into orders values ('A-1042', 'brass lamp', 89.0, null), ('A-1043', 'paper shade', 14.5, null);

create table notes (id integer primary key, text text);
insert into notes (text) values ('The shop is closed on Monday.');
