package com.example.lending.loans;

import java.util.List;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Options;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.annotations.Update;

@Mapper
public interface LoanMapper {
    @Select("select * from loan where id = #{id}")
    Loan selectById(Long id);

    @Select("select * from loan where member_id = #{memberId} and status = 0")
    List<Loan> selectOpenByMemberId(Long memberId);

    @Insert("insert into loan (book_id, member_id, due_date, status)"
            + " values (#{bookId}, #{memberId}, #{dueDate}, #{status})")
    @Options(useGeneratedKeys = true, keyProperty = "id")
    int insert(Loan loan);

    @Update("update loan set fine = #{fine}, status = #{status} where id = #{id}")
    int update(Loan loan);
}
