"""Results to what people read: reports, the class page, gradebooks, quiz pages and LMS packages."""
