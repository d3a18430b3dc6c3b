"""What instructors do with the site's challenges, its learners' work and its accounts."""
